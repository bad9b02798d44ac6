// Package local runs the servers of a cluster on one machine, on 127.0.0.1 alone: Temporal's
// development server, and SeaweedFS as an S3 store. Both programs must be on PATH.
package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // s3://
)

const host = "127.0.0.1"

// A Server is a process that keeps its data and its address from one start to the next.
type Server struct {
	Address string
	dir     string
	args    []string
	ready   func(context.Context) error
	process *exec.Cmd
}

// freePorts returns n ports that nothing listens on, and that lie below those of outgoing connections.
func freePorts(n int) (ports []string) {
	const lowest, choices = 12_000, 20_000
	for port := lowest + rand.IntN(choices); len(ports) < n; port++ {
		if l, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			l.Close()
			ports = append(ports, strconv.Itoa(port))
		}
	}
	return ports
}

// Temporal returns a server that keeps its state in dir.
func Temporal(dir string) *Server {
	port := freePorts(1)[0]
	s := &Server{Address: net.JoinHostPort(host, port), dir: dir, args: []string{
		"temporal", "server", "start-dev", "--headless", "--ip", host, "--port", port, "--db-filename", filepath.Join(dir, "temporal.db"),
		"--sqlite-pragma", "synchronous=off",
	}}
	s.ready = func(ctx context.Context) error {
		c, err := client.DialContext(ctx, client.Options{HostPort: s.Address, Logger: Silent})
		if err != nil {
			return err
		}
		defer c.Close()
		_, err = c.DescribeTaskQueue(ctx, "any", enums.TASK_QUEUE_TYPE_WORKFLOW)
		return err
	}
	return s
}

// Silent is a logger for Temporal's clients.
var Silent = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// Environment is what a client of the S3 store needs. It keeps AWS's library from looking
// for credentials anywhere else.
var Environment = map[string]string{
	"AWS_ACCESS_KEY_ID": "local-access-key", "AWS_SECRET_ACCESS_KEY": "local-secret-key", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
	"AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
}

// URL returns the URL of a folder in the S3 store at an address.
func URL(address, folder string) string {
	return "s3://data/" + folder + "?endpoint=http://" + address + "&use_path_style=true"
}

// S3 returns a store that keeps its objects in dir. It sets the Environment of this process,
// from which the store takes its one user too.
func S3(dir string) (*Server, error) {
	for name, value := range Environment {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	ports := freePorts(8)
	s := &Server{Address: net.JoinHostPort(host, ports[0]), dir: dir, args: []string{
		"weed", "server", "-dir=" + dir, "-ip=" + host, "-ip.bind=" + host, "-master.peers=none", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=1024", "-volume.max=64", "-volume.minFreeSpace=0", "-s3", "-s3.port.iceberg=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer.sock"), "-s3.localSocket=" + filepath.Join(dir, "s3.sock"),
	}}
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		s.args = append(s.args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	s.ready = func(ctx context.Context) error { // the first write makes the bucket
		bucket, err := blob.OpenBucket(ctx, URL(s.Address, ""))
		if err != nil {
			return err
		}
		defer bucket.Close()
		return bucket.WriteAll(ctx, "ready", make([]byte, 1<<20), nil)
	}
	return s, nil
}

// Start returns once the server answers.
func (s *Server) Start(ctx context.Context) error {
	const patience, pause = 2 * time.Minute, 100 * time.Millisecond
	logName := filepath.Join(s.dir, s.args[0]+".log")
	logFile, err := os.Create(logName)
	if err != nil {
		return err
	}
	defer logFile.Close()
	s.process = exec.Command(s.args[0], s.args[1:]...)
	s.process.Dir, s.process.Stdout, s.process.Stderr = s.dir, logFile, logFile
	if err := s.process.Start(); err != nil {
		return fmt.Errorf("%w; the conda-forge packages temporalio-cli and seaweedfs have the servers", err)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for err = s.ready(ctx); err != nil && ctx.Err() == nil; err = s.ready(ctx) {
		time.Sleep(pause)
	}
	if err != nil {
		s.Kill()
		text, _ := os.ReadFile(logName)
		return errors.Join(err, fmt.Errorf("%s said: %s", s.args[0], strings.TrimSpace(string(text[max(0, len(text)-2000):]))))
	}
	return nil
}

// Kill ends the process, if it runs, with no chance to tidy up.
func (s *Server) Kill() {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // which only says that it was killed
	}
	s.process = nil
}
