package sink

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// NewSMTP returns a sink that takes any mail, with any password or none.
func NewSMTP(address string) *Sink {
	s := &Sink{address: address, byKey: map[string]*call{}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{sink: s}, nil }))
	server.Domain, server.AllowInsecureAuth, server.EnableSMTPUTF8 = "localhost", true, true
	server.MaxMessageBytes, server.MaxLineLength = maxCall, maxCall
	server.ErrorLog = log.New(io.Discard, "", 0) // a killed receiver drops its connections, as it should
	s.server = server
	return s
}

type session struct {
	sink       *Sink
	recipients []string
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, _ string) error { return nil }), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.recipients = append(s.recipients, to)
	return nil
}

func (s *session) Reset() { s.recipients = nil }

func (s *session) Logout() error { return nil }

// Data keeps the mail's headers and parts as decoded text, since an encoding can split or hide an id.
func (s *session) Data(r io.Reader) error {
	mail, err := message.Read(r)
	if mail == nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintln(&text, s.recipients)
	err = mail.Walk(func(_ []int, part *message.Entity, _ error) error {
		for fields := part.Header.Fields(); fields.Next(); {
			value, _ := fields.Text() // an unknown charset gives the raw text
			fmt.Fprintln(&text, value)
		}
		if mediaType, _, _ := part.Header.ContentType(); strings.HasPrefix(mediaType, "multipart/") {
			return nil
		}
		_, err := io.Copy(&text, part.Body)
		text.WriteByte('\n')
		return err
	})
	if err != nil {
		return err
	}
	if _, ok := s.sink.take(&call{text: text.String()}); !ok {
		return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: "dejahook failed this mail on purpose"}
	}
	return nil
}
