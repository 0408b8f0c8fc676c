package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

func main() {
	stop, release := signal.NotifyContext(context.Background(),
		syscall.SIGTERM, syscall.SIGINT)
	defer release()

	// Handlers must not take their context from stop: it would cancel them.
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" && stop.Err() != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		ms, _ := strconv.Atoi(r.FormValue("ms")) // /slow?ms=300
		time.Sleep(time.Duration(ms) * time.Millisecond)
		w.Write([]byte("done\n"))
	})
	server := &http.Server{
		Addr: ":" + os.Getenv("PORT"),
		// Shutdown also waits for connections that have sent nothing.
		ReadHeaderTimeout: 2 * time.Second,
	}
	go func() {
		err := server.ListenAndServe()
		if !errors.Is(err, http.ErrServerClosed) {
			log.Fatal(err)
		}
	}()

	<-stop.Done()
	// Behind a balancer, go on serving until it has stopped routing.
	lag, _ := time.ParseDuration(os.Getenv("LAG_SECONDS") + "s")
	time.Sleep(lag)

	// Main itself waits, and gives up before the grace period ends.
	deadline, cancel := context.WithTimeout(context.Background(), 7*time.Second)
	defer cancel()
	if err := server.Shutdown(deadline); err != nil {
		log.Print("gave up on unfinished requests: ", err)
	}
	// Close pools and flush logs here.
}
