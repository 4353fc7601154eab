// Package container runs a receiver as containers, through testcontainers-go.
package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"golang.org/x/sync/errgroup"

	"github.com/dejahook/dejahook/conformance/process"
	"github.com/dejahook/dejahook/simulator"
)

// Receiver is one container for each of Ready's replicas, each published on its URL's port.
type Receiver struct {
	// Image or Dockerfile says what to run. Context defaults to the Dockerfile's folder.
	Image, Dockerfile, Context string
	// In Command and Env, {{port}} stands for the port that the replica must listen on.
	Command []string
	Env     map[string]string
	// Port is the port inside the container. It defaults to the URL's.
	Port int
	// Network is the name of an existing network, or "host".
	Network string
	// Volumes are bind mounts, as in "/host/path:/container/path".
	Volumes []string
	Ready   process.Readiness

	engine     *testcontainers.DockerClient
	containers []testcontainers.Container
	build      process.Tail
}

// Start implements conformance.Receiver. A container keeps its files over a kill and a start.
func (r *Receiver) Start(ctx context.Context) error {
	if err := r.Ready.CheckFree(ctx); err != nil {
		return err
	}
	if r.engine == nil {
		if err := r.create(ctx); err != nil {
			return err
		}
	}
	if err := r.each(func(c testcontainers.Container) error { return c.Start(ctx) }); err != nil {
		return err
	}
	return r.Ready.Await(ctx, func() error {
		return r.each(func(c testcontainers.Container) error {
			state, err := c.State(ctx)
			if err == nil && !state.Running {
				err = fmt.Errorf("its container ended before it answered (exit status %d)", state.ExitCode)
			}
			return err
		})
	})
}

func (r *Receiver) each(do func(testcontainers.Container) error) error {
	var group errgroup.Group
	for _, c := range r.containers {
		group.Go(func() error { return do(c) })
	}
	return group.Wait()
}

func (r *Receiver) connect(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // how testcontainers says that it found no engine
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("no Docker engine can be reached (%w); start one, or set DOCKER_HOST", err)
		}
	}()
	if r.engine, err = testcontainers.NewDockerClientWithOpts(ctx); err == nil {
		_, err = r.engine.Ping(ctx, client.PingOptions{})
	}
	return err
}

func (r *Receiver) create(ctx context.Context) error {
	if err := r.connect(ctx); err != nil {
		return err
	}
	image := r.Image
	for _, replica := range r.Ready.Replicas {
		request := r.request(replica)
		creating := context.WithoutCancel(ctx) // one cut short could leave a container that nobody knows of
		if request.Image = image; image == "" {
			dockerfile, err := filepath.Rel(r.Context, r.Dockerfile)
			if err != nil {
				return err
			}
			request.FromDockerfile = testcontainers.FromDockerfile{Context: r.Context, Dockerfile: dockerfile, BuildLogWriter: &r.build}
			creating = ctx // a build can take minutes
		}
		c, err := testcontainers.GenericContainer(creating, testcontainers.GenericContainerRequest{ContainerRequest: request})
		if created, ok := c.(*testcontainers.DockerContainer); ok && created != nil {
			r.containers, image = append(r.containers, created), created.Image
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Receiver) request(replica *url.URL) testcontainers.ContainerRequest {
	_, outside, _ := net.SplitHostPort(simulator.Address(replica)) // Address joined them
	inside := outside
	if r.Port != 0 && r.Network != "host" {
		inside = strconv.Itoa(r.Port)
	}
	fill := strings.NewReplacer("{{port}}", inside).Replace
	request := testcontainers.ContainerRequest{Env: map[string]string{}}
	for name, value := range r.Env {
		request.Env[name] = fill(value)
	}
	for _, word := range r.Command {
		request.Cmd = append(request.Cmd, fill(word))
	}
	request.HostConfigModifier = func(host *container.HostConfig) {
		host.Binds, host.NetworkMode = r.Volumes, container.NetworkMode(r.Network)
		if r.Network != "host" {
			host.ExtraHosts = []string{"host.docker.internal:host-gateway"}
			// A fixed port survives a restart, and loopback keeps it off the machine's network.
			host.PortBindings = network.PortMap{
				network.MustParsePort(inside + "/tcp"): {{HostIP: netip.AddrFrom4([4]byte{127, 0, 0, 1}), HostPort: outside}},
			}
		}
	}
	if r.Network != "host" {
		request.ExposedPorts = []string{inside + "/tcp"}
	}
	return request
}

// Kill implements conformance.Receiver. Stop would send SIGTERM first, which is no crash.
func (r *Receiver) Kill(ctx context.Context) error {
	return r.each(func(c testcontainers.Container) error {
		_, killErr := r.engine.ContainerKill(ctx, c.GetContainerID(), client.ContainerKillOptions{Signal: "KILL"})
		for {
			state, err := c.State(ctx)
			if err != nil || !state.Running {
				return err
			}
			if killErr != nil {
				return killErr
			}
			if err := simulator.Sleep(ctx, 10*time.Millisecond); err != nil {
				return err
			}
		}
	})
}

// Log implements conformance.Receiver. With no container, it gives the build's output.
func (r *Receiver) Log() []string {
	if len(r.containers) == 0 {
		return r.build.Log()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var lines []string
	for i, c := range r.containers {
		var tail process.Tail
		output, err := c.Logs(ctx)
		if err == nil {
			_, err = io.Copy(&tail, output)
			output.Close()
		}
		if err != nil {
			fmt.Fprint(&tail, "\nthe log cannot be read: ", err)
		}
		for _, line := range tail.Log() {
			lines = append(lines, fmt.Sprintf("[%d] %s", i+1, line))
		}
	}
	return lines
}

// Close removes the containers, and an image that was built for them.
func (r *Receiver) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var errs []error
	for i := len(r.containers) - 1; i >= 0; i-- { // the first one owns the image
		errs = append(errs, r.containers[i].Terminate(ctx, testcontainers.StopTimeout(0)))
	}
	if r.containers = nil; r.engine != nil {
		errs = append(errs, r.engine.Close())
	}
	return errors.Join(errs...)
}
