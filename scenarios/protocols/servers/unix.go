// Usage: unix drain|unawaited SOCKET
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	mode, path := os.Args[1], os.Args[2]
	stopping, release := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer release()

	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			time.Sleep(300 * time.Millisecond)
		}
		fmt.Fprintln(w, "done")
	})}
	drained := make(chan error)
	go func() {
		<-stopping.Done()
		drained <- server.Shutdown(context.Background())
	}()

	listener, err := net.Listen("unix", path)
	if err != nil {
		log.Fatal(err)
	}
	// Serve returns as Shutdown begins, not as it ends.
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		log.Fatal(err)
	}
	if mode == "unawaited" {
		return
	}
	if err := <-drained; err != nil {
		log.Fatal(err)
	}
}
