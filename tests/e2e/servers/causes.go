// A server that dies of SIGTERM at once. With an argument, it is its own handler that raises the signal again.
package main

import (
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) > 1 {
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		go func() {
			<-stop
			signal.Stop(stop)
			syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}()
	}
	http.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
	http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}
