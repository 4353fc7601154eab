package simulator

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// Limits on an answer. A longer body is cut; longer headers fail the attempt.
const (
	MaxAnswer       = 64 << 10
	maxAnswerHeader = 1 << 20
)

// Attempt sends m once, on a connection of its own. Owning the connection rules out hidden
// retries, stale keep-alives, and idle connections that block a receiver serving one at a time.
func (s *Sender) Attempt(ctx context.Context, m Message) Attempt {
	request := s.Sign(m)
	timeout := s.profile.Timeout.Std()
	a := Attempt{Replica: m.Replica % len(s.urls), Fault: m.Fault, Start: time.Now()}

	connected, err := s.hop(ctx, request, m, &a)
	for err == nil && a.Hops < s.profile.Redirects && (a.Status == http.StatusMovedPermanently || a.Status == http.StatusFound) {
		to, bad := request.URL.Parse(a.Header.Get("Location"))
		if bad != nil || (to.Scheme != "http" && to.Scheme != "https") {
			break
		}
		request, m.Start, a.Status, a.Hops = s.redirected(request, to), nil, 0, a.Hops+1
		connected, err = s.hop(ctx, request, m, &a)
	}
	a.Took = time.Since(a.Start)

	switch {
	case err != nil && ctx.Err() != nil:
		a.Outcome, a.Err = Cancelled, ctx.Err()
	case !connected:
		a.Outcome, a.Err = Unreachable, plain(err)
	case m.Fault == HangUp || m.Fault == DropAnswer || m.Fault == CutOff:
		a.Outcome = Sabotaged
	case a.Took >= timeout:
		a.Outcome = TimedOut
	case err != nil:
		a.Outcome, a.Err = Broken, plain(err)
	case s.profile.Accepts(a.Status) && echoes(a.Answer, m.Event):
		a.Outcome = Acknowledged
	default:
		a.Outcome = Refused
	}
	return a
}

func echoes(answer []byte, e *Event) bool {
	return e.Kind.Echo == "" || bytes.Contains(answer, []byte(e.Var(e.Kind.Echo)))
}

var errOutage = errors.New("the network is down")

// hop makes one request of an attempt.
func (s *Sender) hop(ctx context.Context, request Request, m Message, a *Attempt) (connected bool, err error) {
	if m.Fault == Outage {
		return false, errOutage
	}
	limit := s.profile.Timeout.Std() + m.Grace
	dialing, cancel := context.WithDeadline(ctx, a.Start.Add(limit))
	defer cancel()
	conn, err := s.connect(dialing, request.URL)
	if err != nil {
		m.Start.arrive(func() {})
		return false, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	return true, exchange(conn, request, m, limit, a)
}

func exchange(conn net.Conn, request Request, m Message, limit time.Duration, a *Attempt) error {
	wire := request.wire()
	if err := conn.SetDeadline(a.Start.Add(limit)); err != nil {
		return err
	}
	if m.Fault == CutOff {
		wire = wire[:len(wire)-len(request.Body)/2]
	}
	// A write error is not final: a receiver may answer, say 413, before it has read everything.
	var writeErr error
	if m.Start == nil {
		_, writeErr = conn.Write(wire)
	} else {
		last := len(wire) - 1
		_, writeErr = conn.Write(wire[:last])
		ready := time.Now()
		m.Start.arrive(func() { _, _ = conn.Write(wire[last:]) })
		a.Start = a.Start.Add(time.Since(ready)) // the receiver is not charged for the wait
		writeErr = errors.Join(writeErr, conn.SetDeadline(a.Start.Add(limit)))
	}
	switch m.Fault {
	case HangUp:
		time.Sleep(m.HangUpAfter)
		if tcp, ok := conn.(*net.TCPConn); ok && m.Reset {
			return tcp.SetLinger(0)
		}
		return nil
	case CutOff:
		return nil
	}
	err := readAnswer(conn, a)
	if err != nil && writeErr != nil {
		return writeErr
	}
	return err
}

func readAnswer(conn net.Conn, a *Attempt) error {
	reader := bufio.NewReader(io.LimitReader(conn, maxAnswerHeader))
	for {
		response, err := http.ReadResponse(reader, nil) //nolint:bodyclose // closing would read all the rest; the connection is closed instead
		if err != nil {
			return err
		}
		if response.StatusCode/100 == 1 {
			continue
		}
		a.Status, a.Header = response.StatusCode, response.Header
		a.Answer, err = io.ReadAll(io.LimitReader(response.Body, MaxAnswer))
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		return nil // the status decides, also when the body ends early
	}
}

// plain drops the addresses and system call names from a network error.
func plain(err error) error {
	call, isCall := errors.AsType[*os.SyscallError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, ErrTLS):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("connection closed with no answer")
	case isCall:
		return call.Err
	case isOp:
		return op.Err
	}
	return err
}
