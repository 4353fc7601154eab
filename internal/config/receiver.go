package config

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/container"
	"github.com/dejahook/dejahook/conformance/process"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

const maxReplicas = 32

type managed interface {
	conformance.Receiver
	Close() error
}

func (c *Config) loadTarget() (err error) {
	r := c.file.Receiver
	t := simulator.Target{URLs: r.URL, Secret: c.secret(), AllowRemote: c.flags.AllowRemote}
	if len(c.flags.URLs) > 0 {
		t.URLs = c.flags.URLs
	}
	c.Secrets.Add(t.Secret)
	if len(t.URLs) == 0 {
		return c.at(errors.New("the receiver has no URL; add 'url:' under receiver, or pass --url"), "receiver")
	}
	for _, text := range t.URLs {
		if _, err := simulator.ParseURL(text); err != nil {
			return c.at(fmt.Errorf("url: %w", err), "receiver", "url")
		}
		c.Secrets.AddURL(text)
	}
	if t.Secret == "" {
		return c.at(errors.New("the receiver has no secret; add 'secret: ${WEBHOOK_SECRET}' under receiver, or pass --secret"), "receiver", "secret")
	}
	if t.URLs, err = r.Container.replicate(t.URLs); err != nil {
		return c.at(err, "receiver", "container", "replicas")
	}
	if t.Headers, err = c.headers(r.Headers); err != nil {
		return c.at(err, "receiver", "headers")
	}
	if t.RootCAs, err = c.authorities(); err != nil {
		return c.at(fmt.Errorf("ca: %w", err), "receiver", "ca")
	}
	if c.Suite.Subscribed, err = c.kinds(r.Subscribes, "receiver", "subscribes"); err != nil {
		return err
	}
	c.Target = t
	c.Suite.Sender, err = simulator.NewSender(c.Profile, t)
	return c.at(err, "receiver", "secret")
}

func (c *Config) headers(entries yamlfile.Map[string]) ([]simulator.Header, error) {
	headers := make([]simulator.Header, len(entries))
	for i, entry := range entries {
		if headers[i] = (simulator.Header{Name: entry.Key, Value: entry.Value}); secretName.MatchString(entry.Key) {
			c.Secrets.Add(entry.Value)
		}
		if err := headers[i].Check(); err != nil {
			return nil, err
		}
	}
	return headers, nil
}

func (c *Config) authorities() (pool *x509.CertPool, err error) {
	if c.file.Receiver.CA == "" {
		return pool, nil
	}
	pem, err := os.ReadFile(c.resolve(c.file.Receiver.CA))
	if pool = x509.NewCertPool(); err == nil && !pool.AppendCertsFromPEM(pem) {
		err = errors.New("the file holds no PEM certificate")
	}
	return pool, err
}

// replicate adds a URL on a free port for each replica that has none.
func (spec *Container) replicate(urls []string) ([]string, error) {
	if spec == nil {
		return urls, nil
	}
	if spec.Replicas > maxReplicas || (spec.Replicas > 0 && spec.Replicas < len(urls)) {
		return nil, fmt.Errorf("replicas must be from the number of URLs, %d, to %d", len(urls), maxReplicas)
	}
	for urls = slices.Clip(urls); len(urls) < spec.Replicas; {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()     // held to the end, so that no two replicas get one port
		u, _ := url.Parse(urls[0]) // loadTarget has read it
		u.Host = listener.Addr().String()
		urls = append(urls, u.String())
	}
	return urls, nil
}

// manager returns the key that says how the receiver is started, or "".
func (r Receiver) manager() string {
	switch {
	case r.Exec != "":
		return "exec"
	case r.Container != nil:
		return "container"
	case r.Start != "" || r.Kill != "":
		return "start"
	}
	return ""
}

func (c *Config) loadReceiver() error {
	r := c.file.Receiver
	if countSet(r.Exec != "", r.Container != nil, r.Start != "" || r.Kill != "") > 1 || (r.Start == "") != (r.Kill == "") {
		return c.at(errors.New("give one of: exec, container, or both kill and start"), "receiver", r.manager())
	}
	ready := process.Readiness{Health: r.Ready, RootCAs: c.Target.RootCAs, Timeout: r.StartTimeout.Std()}
	if _, err := simulator.ParseURL(r.Ready); r.Ready != "" && err != nil {
		return c.at(fmt.Errorf("ready: %w", err), "receiver", "ready")
	}
	for _, text := range c.Target.URLs {
		u, _ := url.Parse(text) // loadTarget has read it
		ready.Replicas = append(ready.Replicas, u)
	}
	switch r.manager() {
	case "exec":
		c.receiver = &process.Exec{Dir: c.Dir, Script: r.Exec, Ready: ready}
	case "start":
		c.receiver = &process.Commands{Dir: c.Dir, KillScript: r.Kill, StartScript: r.Start, Ready: ready}
	case "container":
		if (r.Container.Image == "") == (r.Container.Dockerfile == "") || r.Container.Port > 65535 {
			return c.at(errors.New("a container takes either an image or a dockerfile, and a port up to 65535"), "receiver", "container")
		}
		c.receiver = c.containers(r.Container, ready)
	default:
		return nil
	}
	c.Suite.Receiver = c.receiver
	return nil
}

func (c *Config) containers(spec *Container, ready process.Readiness) *container.Receiver {
	r := &container.Receiver{
		Image: spec.Image, Command: spec.Command, Env: map[string]string{}, Port: spec.Port, Network: spec.Network, Ready: ready,
		Dockerfile: c.resolve(spec.Dockerfile), Context: c.resolve(cmp.Or(spec.Context, filepath.Dir(spec.Dockerfile))),
	}
	for _, entry := range spec.Env {
		if r.Env[entry.Key] = entry.Value; secretName.MatchString(entry.Key) {
			c.Secrets.Add(entry.Value)
		} else if strings.Contains(entry.Value, "://") {
			c.Secrets.AddURL(entry.Value)
		}
	}
	for _, volume := range spec.Volumes {
		if strings.HasPrefix(volume, ".") {
			outside, inside, _ := strings.Cut(volume, ":")
			volume = c.resolve(outside) + ":" + inside
		}
		r.Volumes = append(r.Volumes, volume)
	}
	return r
}

func countSet(flags ...bool) (n int) {
	for _, set := range flags {
		if set {
			n++
		}
	}
	return n
}
