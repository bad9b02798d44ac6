package main

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"os"
	"path"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A chart plots throughput against size, with a panel for the cases that differ only in size.
type chart struct{ panels []panel }

// A panel's points are log2 of the count, and billions of keys a second.
type panel struct {
	name       string
	ours, peer plotter.XYs
}

const (
	panelColumns            = 2
	panelWidth, panelHeight = 12 * vg.Centimeter, 8 * vg.Centimeter
	margin                  = 3 * vg.Millimeter

	// The machine is named on a line of its own, which has room for a wider font than ours.
	captionHeight = 7 * vg.Millimeter
)

// The two colours can be told apart with any kind of colour blindness.
var (
	oursColor = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	peerColor = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
)

func (ch *chart) add(c benchCase, r result) {
	name := path.Dir(c.name)
	i := slices.IndexFunc(ch.panels, func(p panel) bool { return p.name == name })
	if i < 0 {
		i, ch.panels = len(ch.panels), append(ch.panels, panel{name: name})
	}
	p, n := &ch.panels[i], float64(c.n)
	p.ours = append(p.ours, plotter.XY{X: math.Log2(n), Y: n / float64(r.ours.Nanoseconds())})
	p.peer = append(p.peer, plotter.XY{X: math.Log2(n), Y: n / float64(r.peer.Nanoseconds())})
}

// save writes the panels that have more than one size to an SVG file.
func (ch *chart) save(file, machine string) error {
	panels := slices.DeleteFunc(slices.Clone(ch.panels), func(p panel) bool { return len(p.ours) < 2 })
	if len(panels) == 0 {
		return errors.New("-plot needs cases that differ only in size, as those of -table sizes do")
	}
	tiles := draw.Tiles{Cols: min(len(panels), panelColumns), Rows: (len(panels) + panelColumns - 1) / panelColumns}
	image := vgsvg.New(panelWidth*vg.Length(tiles.Cols), panelHeight*vg.Length(tiles.Rows)+captionHeight)
	canvas := draw.New(image)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	plot.DefaultFont.Variant = "Sans"
	canvas.FillText(plot.New().Legend.TextStyle, vg.Point{X: margin, Y: margin}, machine)
	canvas = draw.Crop(canvas, 0, 0, captionHeight, 0)
	for i, p := range panels {
		drawing, err := p.plot()
		if err != nil {
			return fmt.Errorf("plotting %s: %w", p.name, err)
		}
		drawing.Draw(draw.Crop(tiles.At(canvas, i%panelColumns, i/panelColumns), margin, -margin, margin, -margin))
	}
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	_, err = image.WriteTo(out)
	return errors.Join(err, out.Close())
}

func (p panel) plot() (*plot.Plot, error) {
	drawing := plot.New()
	drawing.Title.Text = p.name
	drawing.X.Label.Text = "log2 of the count"
	drawing.Y.Label.Text = "billion keys a second"
	drawing.Y.Min = 0
	drawing.X.Tick.Marker, drawing.Y.Tick.Marker = plot.TickerFunc(plainTicks), plot.TickerFunc(plainTicks)
	drawing.Legend.Top, drawing.Legend.Left = true, true
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{0xdd}
	drawing.Add(grid)
	for _, curve := range []struct {
		name   string
		points plotter.XYs
		color  color.Color
		glyph  draw.GlyphDrawer
	}{{"ptxsort", p.ours, oursColor, draw.CircleGlyph{}}, {"CUB", p.peer, peerColor, draw.BoxGlyph{}}} {
		slices.SortFunc(curve.points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
		line, marks, err := plotter.NewLinePoints(curve.points)
		if err != nil {
			return nil, err
		}
		line.Color, line.Width, marks.Color, marks.Shape = curve.color, 1.5, curve.color, curve.glyph
		drawing.Add(line, marks)
		drawing.Legend.Add(curve.name, line, marks)
	}
	return drawing, nil
}

// plainTicks are the default ticks, without the trailing zeros that some of their labels have.
func plainTicks(lo, hi float64) []plot.Tick {
	ticks := plot.DefaultTicks{}.Ticks(lo, hi)
	for i, tick := range ticks {
		if !tick.IsMinor() {
			ticks[i].Label = fmt.Sprintf("%.6g", tick.Value)
		}
	}
	return ticks
}
