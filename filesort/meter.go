package filesort

import (
	"sync"
	"time"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A meter counts the rows that are read and written, and times the stages.
type meter struct {
	mu     sync.Mutex
	report func(float64)
	limit  int
	total  int // rows in the inputs, or table.Unknown
	rows   int // that have been read
	shown  int // percent

	Summary
	start, lastRead time.Time
}

func newMeter(report func(float64)) *meter {
	report(0)
	return &meter{report: report, start: time.Now()}
}

func (m *meter) expect(inputs []*input, limit int) {
	m.limit = limit
	for _, in := range inputs {
		for _, part := range in.parts {
			if m.total += part.Rows; part.Rows == table.Unknown {
				m.total = table.Unknown
				return
			}
		}
	}
}

func (m *meter) read(rows int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rows, m.lastRead = m.rows+rows, time.Now()
	m.show()
}

// sorted is called when a sort is ready to give rows.
func (m *meter) sorted(spilled int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.total, m.SpilledBytes = m.rows, spilled; m.rows > 0 {
		m.Reading, m.Sorting = m.lastRead.Sub(m.start), time.Since(m.lastRead)
	}
}

// gave notes rows that came in order after such a wait.
func (m *meter) gave(rows int, wait time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Reading == 0 || m.Rows == 0 { // a sort has only its first wait
		m.Sorting += wait
	}
	m.Rows += rows
	m.show()
}

func (m *meter) show() {
	if m.total > 0 {
		if percent := min(99, int(100*float64(m.rows+m.Rows)/float64(m.total+min(m.total, m.limit)))); percent > m.shown {
			m.shown = percent
			m.report(float64(percent) / 100)
		}
	}
}

func (m *meter) finish() Summary {
	m.report(1)
	m.Writing = time.Since(m.start) - m.Reading - m.Sorting
	return m.Summary
}
