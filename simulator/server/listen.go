package server

import (
	"cmp"
	"net"
	"net/http"
	"strings"
	"time"
)

// WithHost puts an address that names only a port, or nothing, on loopback.
func WithHost(address string) string {
	address = strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/"), ":")
	if strings.Contains(address, ":") {
		return address
	}
	return net.JoinHostPort("127.0.0.1", cmp.Or(address, "0"))
}

// Listen serves handler in the background, and returns the URL that it is reached at.
func Listen(address string, handler http.Handler) (server *http.Server, base string, err error) {
	listener, err := net.Listen("tcp", WithHost(address))
	if err != nil {
		return nil, "", err
	}
	reachable := *listener.Addr().(*net.TCPAddr)
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	server = &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return server, "http://" + reachable.String(), nil
}
