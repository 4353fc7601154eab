// Command standalone serves the shared receiver, for tests that kill it.
package main

import (
	"flag"
	"log"
	"net/http"

	_ "modernc.org/sqlite"

	"github.com/dejahook/dejahook/internal/receiver"
)

func main() {
	var o receiver.Options
	listen := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	flag.StringVar(&o.Vendor, "vendor", "octane", "octane, echonova-v1 or iosor")
	flag.StringVar(&o.Database, "database", "sqlite:app.db", "the database's URL")
	flag.Parse()
	for _, trait := range flag.Args() {
		o.Traits = append(o.Traits, receiver.Trait(trait))
	}
	app, err := receiver.New(o)
	if err != nil {
		log.Fatal(err)
	}
	log.Print("listening on ", *listen)
	log.Fatal(http.ListenAndServe(*listen, app))
}
