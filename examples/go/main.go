// Command go is a correct receiver for Octane's webhooks, on SQLite or PostgreSQL.
//
// It verifies a request, stores it durably, answers, and then works from the stored row.
// A sync with the pull API fills what webhooks missed, and notices voids. Nothing that
// matters lives in memory, so it can run as several replicas and be killed at any moment.
package main

import (
	"cmp"
	"context"
	"log"
	"net/http"
	"os"
	"time"
)

func main() {
	secret := os.Getenv("WEBHOOK_SECRET")
	if secret == "" {
		log.Fatal("WEBHOOK_SECRET is not set")
	}
	ctx := context.Background()
	store, err := openStore(ctx, cmp.Or(os.Getenv("DATABASE_URL"), "sqlite:app.db"))
	if err != nil {
		log.Fatal(err)
	}
	worker := newWorker(store)
	go worker.run(ctx)

	routes := http.NewServeMux()
	routes.Handle("POST /hook", &handler{secret: []byte(secret), store: store, stored: worker.wake})
	if api := os.Getenv("OCTANE_API"); api != "" {
		// Have a scheduler call this every few minutes, with the API key as its bearer token.
		routes.Handle("POST /sync", &syncer{api: api, key: os.Getenv("OCTANE_API_KEY"), store: store, stored: worker.wake})
	}
	server := &http.Server{Addr: cmp.Or(os.Getenv("LISTEN"), "127.0.0.1:8080"), Handler: routes, ReadTimeout: 10 * time.Second}
	log.Print("listening on ", server.Addr)
	log.Fatal(server.ListenAndServe())
}
