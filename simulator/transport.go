package simulator

import (
	"bufio"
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

	dialing, cancel := context.WithTimeout(ctx, timeout+m.Grace)
	conn, err := s.connect(dialing, request.URL)
	cancel()
	if err == nil {
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		err = exchange(conn, request, m, timeout+m.Grace, &a)
		stop()
		conn.Close()
	} else {
		m.Start.arrive(func() {})
	}
	a.Took = time.Since(a.Start)

	switch {
	case err != nil && ctx.Err() != nil:
		a.Outcome, a.Err = Cancelled, ctx.Err()
	case conn == nil:
		a.Outcome, a.Err = Unreachable, plain(err)
	case m.Fault == HangUp || m.Fault == DropAnswer || m.Fault == CutOff:
		a.Outcome = Sabotaged
	case a.Took >= timeout:
		a.Outcome = TimedOut
	case err != nil:
		a.Outcome, a.Err = Broken, plain(err)
	case s.profile.Accepts(a.Status):
		a.Outcome = Acknowledged
	default:
		a.Outcome = Refused
	}
	return a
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
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			return err
		}
		if response.StatusCode/100 == 1 {
			continue
		}
		// The body is not closed, as that would read all the rest; the connection is closed instead.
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
