package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/scenarios/incident"
	"github.com/dejahook/dejahook/simulator"
	"github.com/dejahook/dejahook/simulator/server"
)

func recordCommand() *cobra.Command {
	var listen, url, path string
	cmd := &cobra.Command{
		Use:     "record --url URL",
		Short:   "Stand in front of a receiver, and log its deliveries for replay",
		Example: "  dejahook record --listen 127.0.0.1:9080 --url http://127.0.0.1:8080/hook --out incident.jsonl",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return record(cmd, listen, url, path) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:9080", "the loopback `address` to listen on")
	cmd.Flags().StringVar(&url, "url", "", "the receiver's `URL`")
	cmd.Flags().StringVar(&path, "out", "deliveries.jsonl", "the `file` to append to")
	return cmd
}

func record(cmd *cobra.Command, listen, url, path string) error {
	receiver, err := simulator.ParseURL(url)
	if err != nil {
		return fmt.Errorf("--url: %w", err)
	}
	if !server.IsLoopback(server.WithHost(listen)) {
		return errors.New("record listens on loopback only; put a tunnel in front of it")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	out := cmd.OutOrStdout()
	running, base, err := server.Listen(listen, incident.Recorder(receiver, file, func(status int, err error) {
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "dejahook: a delivery was passed on but not recorded:", err)
		} else {
			fmt.Fprintln(out, time.Now().Format(time.TimeOnly), "recorded a delivery, answered", status)
		}
	}))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Recording to %s. Send deliveries to %s\n", path, base)
	<-cmd.Context().Done()
	ending, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return running.Shutdown(ending)
}
