// A server that dies of SIGTERM at once. With an argument, it is its own handler that raises the signal again.
package main

import (
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

// blockAllSignals makes one thread look like a thread that Go is still starting, as on a busy machine.
func blockAllSignals(done chan<- bool) {
	runtime.LockOSThread()
	all := ^uint64(3 << 31) // Under cgo, glibc leaves out signals 32 and 33.
	syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, 0, uintptr(unsafe.Pointer(&all)), 0, 8, 0, 0)
	done <- true
	select {}
}

func main() {
	blocked := make(chan bool)
	go blockAllSignals(blocked)
	<-blocked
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
