package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/shell"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

const (
	maxCopies   = 1000
	maxBodyFile = 32 << 20
)

type sendOptions struct {
	config.Flags
	kind, bodyFile   string
	set              []string
	copies           int
	together, curl   bool
	timeout, maxWait time.Duration
}

func sendCommand() *cobra.Command {
	var o sendOptions
	cmd := &cobra.Command{
		Use:   "send",
		Short: "Make one delivery, with the vendor's real timeouts and retries",
		Long: "Make one delivery, with the vendor's real timeouts and retries, and print each attempt.\n\n" +
			"Exit status: 0 if it was delivered, 1 if not, 2 for bad input.",
		Example: "  dejahook send --provider octane --url http://127.0.0.1:8080/hook --set amount=19.99\n" +
			"  dejahook send --body incident.json --copies 4 --together",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	addConfigFlag(cmd, &o.Flags)
	addTargetFlags(cmd, &o.Flags)
	addMaxWaitFlag(cmd, &o.maxWait)
	flags := cmd.Flags()
	flags.StringVar(&o.kind, "type", "", "the event's `type` (default: the body's, or the money event)")
	flags.StringVar(&o.bodyFile, "body", "", "send this `file` byte for byte; - reads standard input")
	flags.StringArrayVar(&o.set, "set", nil, "fix an id, a value or the amount, as in `object=txn_1`; repeatable")
	flags.IntVar(&o.copies, "copies", 1, "deliver the event this many times, in turn")
	flags.BoolVar(&o.together, "together", false, "start the copies at the same instant")
	flags.Var((*duration)(&o.timeout), "timeout", "wait this long for an answer, as a debugger needs (default: the vendor's own)")
	flags.BoolVar(&o.curl, "curl", false, "print the signed request as a curl command, and send nothing")
	return cmd
}

func (o *sendOptions) run(cmd *cobra.Command) error {
	if o.copies < 1 || o.copies > maxCopies {
		return fmt.Errorf("--copies is from 1 to %d", maxCopies)
	}
	cfg, err := loadTarget(o.Flags)
	if err != nil {
		return err
	}
	event, err := o.compose(cmd.InOrStdin(), cfg.Profile)
	if err != nil {
		return err
	}
	if o.curl {
		printCurl(cmd.OutOrStdout(), cfg, event)
		return nil
	}
	if o.timeout > 0 {
		cfg.Profile.Timeout = yamlfile.Duration(o.timeout)
	}
	return o.deliver(cmd.Context(), cmd.OutOrStdout(), cfg, event)
}

func (o *sendOptions) compose(stdin io.Reader, p *simulator.Profile) (*simulator.Event, error) {
	order := simulator.Order{Type: o.kind, Set: simulator.Vars{}}
	for _, pair := range o.set {
		name, value, ok := strings.Cut(pair, "=")
		if order.Set[name] = value; !ok || value == "" {
			return nil, fmt.Errorf("--set takes NAME=VALUE, not %q", pair)
		}
	}
	if o.bodyFile != "" {
		if o.bodyFile != "-" {
			file, err := os.Open(o.bodyFile)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			stdin = file
		}
		body, err := io.ReadAll(io.LimitReader(stdin, maxBodyFile+1))
		if err != nil {
			return nil, err
		}
		if len(body) == 0 || len(body) > maxBodyFile {
			return nil, fmt.Errorf("%s: a body holds from 1 byte to %d MiB", o.bodyFile, maxBodyFile>>20)
		}
		order.Body = string(bytes.TrimPrefix(body, []byte("\ufeff"))) // an editor's mark, which no vendor sends
	}
	composer, err := p.Compose(order)
	if err != nil {
		return nil, err
	}
	return composer.New(time.Now().UTC()), nil
}

func (o *sendOptions) deliver(ctx context.Context, out io.Writer, cfg *config.Config, event *simulator.Event) error {
	var (
		printing sync.Mutex
		copies   sync.WaitGroup
		barrier  *simulator.Barrier
		started  = time.Now()
		texts    = &verdict.History{Redact: cfg.Secrets.Redact}
		errs     = make([]error, o.copies)
	)
	if o.together {
		barrier = simulator.NewBarrier(o.copies)
	}
	fmt.Fprintln(out, texts.Clean(fmt.Sprintf("%s %s to %s", event.Kind.Type, event.Object, cfg.Suite.Sender.Where(0))))
	for n := range o.copies {
		// Each copy has a counter of its own, so that failing ones do not disable the rest.
		endpoint := &simulator.Endpoint{Sender: cfg.Suite.Sender, Pace: simulator.Pace{MaxWait: o.maxWait}}
		d, label := endpoint.Begin(simulator.Message{Event: event, Replica: n, Start: barrier}), ""
		if o.copies > 1 {
			label = fmt.Sprintf("copy %d, ", n+1)
		}
		copies.Go(func() {
			sending, stop := context.WithCancelCause(ctx)
			defer stop(nil)
			_ = d.Run(sending, func(a simulator.Attempt, wait time.Duration) { // Delivered says how it ended
				if errors.Is(a.Err, simulator.ErrRemote) {
					stop(a.Err)
					return
				}
				printing.Lock()
				defer printing.Unlock()
				fmt.Fprintf(out, "%7.1f s  %sattempt %d -> %s%s\n", a.Start.Sub(started).Seconds(), label, a.Number, texts.Clean(a.String()), sequel(texts, a, wait))
			})
			if errs[n] = context.Cause(sending); !errors.Is(errs[n], simulator.ErrRemote) && !d.Delivered() {
				errs[n] = broken
			}
		})
		if !o.together {
			copies.Wait()
		}
	}
	copies.Wait()
	if errors.Is(errs[0], simulator.ErrRemote) {
		return fmt.Errorf("refusing to send to %s: %w", cfg.Suite.Sender.Where(0), errs[0])
	}
	if slices.Contains(errs, error(broken)) {
		fmt.Fprintln(out, "not delivered")
		return broken
	}
	fmt.Fprintln(out, "delivered")
	return nil
}

func sequel(texts *verdict.History, a simulator.Attempt, wait time.Duration) (text string) {
	if a.Outcome == simulator.Refused && len(a.Answer) > 0 {
		text = " " + texts.Excerpt(a.Answer)
	}
	if wait > 0 {
		text += "; next in " + yamlfile.Duration(wait.Round(100*time.Millisecond)).String()
	}
	return text
}

func printCurl(out io.Writer, cfg *config.Config, event *simulator.Event) {
	request := cfg.Suite.Sender.Sign(simulator.Message{Event: event})
	target := *request.URL
	target.User = nil
	fmt.Fprintf(out, "curl --include --globoff %s \\\n", shell.Quote(cfg.Secrets.Redact(target.String())))
	for _, h := range request.Headers {
		if h.Name == "Authorization" {
			h.Value = "[secret]"
		}
		if h.Name != "Host" || h.Value != target.Host {
			fmt.Fprintf(out, "  -H %s \\\n", shell.Quote(h.Name+": "+cfg.Secrets.Redact(h.Value)))
		}
	}
	fmt.Fprintf(out, "  --data-raw %s\n", shell.Quote(string(request.Body)))
}
