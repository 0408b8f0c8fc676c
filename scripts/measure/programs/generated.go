// An HTTP server whose traits are NAME=VALUE arguments. ../soak/traits.py says what each one means.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

type connection struct {
	busy, used, busyAtSignal bool
	idleSince                time.Time
}

var (
	traits                       = map[string]string{}
	signalled, draining, drained atomic.Bool
	served                       atomic.Int64

	lock        sync.Mutex // Guards the connections.
	connections = map[net.Conn]*connection{}
)

func duration(trait string) time.Duration {
	ms, _ := strconv.Atoi(traits[trait])
	return time.Duration(ms) * time.Millisecond
}

func render(failure string) []byte {
	result := map[string]any{"state": "done", "code": 0}
	switch failure {
	case "words":
		result["state"] = "fail"
	case "keys":
		result = map[string]any{"problem": "done", "code": 0}
	case "number":
		result["code"] = 500
	}
	now := time.Now().Format(time.RFC3339Nano)
	switch traits["body"] {
	case "clock":
		result["at"] = now
	case "id":
		result["id"] = fmt.Sprintf("%016x", rand.Uint64())
	case "varying":
		rows := make([]any, 5+rand.Intn(35))
		for i := range rows {
			rows[i] = map[string]string{"name": "widget"}
		}
		result["rows"] = rows
	case "numbers":
		result["count"], result["request"] = 12, served.Add(1)
	}
	text, _ := json.Marshal(result)
	if traits["body"] != "large" {
		return text
	}
	menu := strings.Repeat("<li>menu item</li>", 4000)
	return fmt.Appendf(nil, "<html>%s%s<p>%s</p>%s</html>", now, menu, text, menu)
}

func compress(body []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Write(body)
	writer.Close()
	return packed.Bytes()
}

func writeHead(w http.ResponseWriter, status, length int) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	if traits["body"] == "large" {
		header.Set("Content-Type", "text/html")
	}
	switch traits["framing"] {
	case "gzip":
		header.Set("Content-Encoding", "gzip")
		fallthrough
	case "length":
		header.Set("Content-Length", strconv.Itoa(length))
	case "until-close":
		// net/http then sends no framing header, and closes the connection after the body.
		header.Set("Transfer-Encoding", "identity")
	default:
		header.Set("Transfer-Encoding", "chunked")
	}
	if signalled.Load() && traits["marks_close"] == "yes" {
		header.Set("Connection", "close")
	}
	w.WriteHeader(status)
}

func send(w http.ResponseWriter, piece []byte) {
	w.Write(piece)
	w.(http.Flusher).Flush()
}

func answer(w http.ResponseWriter, r *http.Request) {
	failed := drained.Load() || signalled.Load() && traits["pool"] != "after-drain"
	io.Copy(io.Discard, r.Body)
	if r.URL.Path == "/" {
		return
	}

	sent := 0
	if !failed {
		if traits["framing"] == "streamed" {
			sent = 1
			writeHead(w, http.StatusOK, 0)
			send(w, render("")[:sent])
		}
		latency := duration("latency_ms")
		if traits["latency_varies"] == "yes" {
			latency = time.Duration(float64(latency) * (0.5 + rand.Float64()))
		}
		time.Sleep(latency)
		failed = drained.Load() || signalled.Load() && traits["pool"] == "signal-all"
	}

	failure, status := "", http.StatusOK
	if failed {
		failure = traits["error"]
	}
	if failure == "hang-up" || failure == "500" && sent > 0 {
		panic(http.ErrAbortHandler)
	}
	if failure == "500" {
		status = http.StatusInternalServerError
	}
	body := render(failure)
	if traits["framing"] == "gzip" {
		body = compress(body)
	}
	if sent == 0 {
		writeHead(w, status, len(body))
	}
	if failure == "cut" {
		send(w, body[sent:len(body)/2])
		panic(http.ErrAbortHandler)
	}
	send(w, body[sent:])
}

func (c *connection) closeIfIdle(socket net.Conn) {
	atOnce := c.used && traits["closes_idle"] == "yes"
	if draining.Load() && !c.busy && (atOnce || time.Since(c.idleSince) > duration("idle_ms")) {
		socket.Close()
	}
}

func track(socket net.Conn, state http.ConnState) {
	lock.Lock()
	defer lock.Unlock()
	switch state {
	case http.StateNew, http.StateIdle:
		connections[socket] = &connection{used: state == http.StateIdle, idleSince: time.Now()}
		connections[socket].closeIfIdle(socket)
	case http.StateActive:
		connections[socket].busy = true
	case http.StateClosed:
		delete(connections, socket)
	}
}

// eachConnection returns how many there are.
func eachConnection(visit func(*connection, net.Conn)) int {
	lock.Lock()
	defer lock.Unlock()
	for socket, c := range connections {
		visit(c, socket)
	}
	return len(connections)
}

func mustWait(elapsed time.Duration) bool {
	busyAtSignal := false
	open := eachConnection(func(c *connection, _ net.Conn) { busyAtSignal = busyAtSignal || c.busyAtSignal })
	return map[string]bool{
		"all":            open > 0,
		"open-at-signal": busyAtSignal,
		"timer":          elapsed < duration("timer_ms"),
		"deadline":       open > 0 && elapsed < duration("deadline_ms"),
		"nothing":        false,
	}[traits["waits_for"]]
}

func main() {
	for _, word := range os.Args[1:] {
		name, value, _ := strings.Cut(word, "=")
		traits[name] = value
	}
	rand.Seed(time.Now().UnixNano())
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Handler: http.HandlerFunc(answer), ConnState: track}
	accepting := make(chan error)
	go func() { accepting <- server.Serve(listener) }()

	<-stop
	signalled.Store(true)
	eachConnection(func(c *connection, _ net.Conn) { c.busyAtSignal = c.busy })
	time.Sleep(duration("delay_ms"))
	if traits["closes_listener"] == "yes" {
		listener.Close()
		<-accepting
	}
	draining.Store(true)
	for began := time.Now(); mustWait(time.Since(began)); time.Sleep(5 * time.Millisecond) {
		eachConnection((*connection).closeIfIdle)
	}
	drained.Store(true)
	time.Sleep(duration("cleanup_ms"))
}
