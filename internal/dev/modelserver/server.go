// Package modelserver is a scripted language model for tests: an HTTP server on
// loopback that speaks the APIs of the five agent programs, so that the real
// programs run with no account and no network.
package modelserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Key is the only API key that the server accepts.
const Key = "scripted-key"

// What every reply claims to have used.
const (
	TokensIn     = 140 // cached ones included
	TokensCached = 40
	TokensOut    = 20 // reasoning included

	tokensReasoning = 5
)

// A Request is one call to the model, in terms common to the APIs.
type Request struct {
	Model  string
	System string   // the program's own instructions
	Prompt string   // all that the user's side has said, tool results apart
	Said   string   // all that the model has said, tool calls apart
	Tools  []string // the names of the tools on offer
	// Results holds the output of each tool call so far in this conversation,
	// so its length tells a script how far it has come.
	Results []string
	Body    []byte // as received
}

// Offers reports whether the model may call the tool.
func (r Request) Offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// A Server serves one [Script] until its test ends.
type Server struct {
	URL string // with no path

	tb     testing.TB
	script Script

	mu       sync.Mutex
	requests []Request
	answers  int
}

// An api translates between the wire format of one provider and the script's terms.
type api interface {
	parse(body []byte) (Request, error)
	// reply streams the reply. The id is unique to it.
	reply(w io.Writer, id string, req Request, reply Reply)
	refusal(status int, message string) object
}

// An object is JSON that is written once and never read.
type object = map[string]any

// Start starts a server. The script is never called twice at once.
func Start(tb testing.TB, script Script) *Server {
	s := &Server{tb: tb, script: script}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handle(messages{}))
	mux.Handle("POST /v1/responses", s.handle(responses{}))
	mux.Handle("POST /v1/chat/completions", s.handle(chat{}))
	mux.Handle("POST /v1beta/models/{method}", s.handle(gemini{}))
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns the calls that the script has been given, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Answers counts the replies that claimed usage, those to side calls included.
func (s *Server) Answers() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int64(s.answers)
}

func (s *Server) handle(api api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the program was ended
		}
		req, err := api.parse(body)
		if err != nil {
			s.tb.Errorf("model server: %s: %v", r.URL.Path, err)
			refuse(w, api, Fail(http.StatusBadRequest))
			return
		}
		req.Body = body
		if model, _, ok := strings.Cut(r.PathValue("method"), ":"); ok {
			req.Model = model
		}
		if !hasKey(r.Header) {
			refuse(w, api, Fail(http.StatusUnauthorized))
			return
		}
		id, reply := s.ask(req)
		if reply.Status != 0 {
			refuse(w, api, reply)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		var stream strings.Builder
		api.reply(&stream, id, req, reply)
		if !reply.Cut {
			fmt.Fprint(w, &stream)
			return
		}
		events := strings.SplitAfter(stream.String(), "\n\n")
		fmt.Fprint(w, strings.Join(events[:max(len(events)-3, 0)], ""))
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}

func (s *Server) ask(req Request) (id string, reply Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(req.Tools) == 0 { // a side call, as for the session's title
		reply = Say("Scripted session")
	} else {
		s.requests = append(s.requests, req)
		reply = s.script(req)
	}
	if reply.Status == 0 {
		s.answers++
	}
	return fmt.Sprintf("scripted_%d", s.answers), reply
}

func hasKey(h http.Header) bool {
	return h.Get("X-Api-Key") == Key || h.Get("X-Goog-Api-Key") == Key || h.Get("Authorization") == "Bearer "+Key
}

func refuse(w http.ResponseWriter, api api, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	fmt.Fprint(w, encode(api.refusal(reply.Status, reply.Text)))
}

// send writes one server-sent event, named by its type if it has one.
func send(w io.Writer, event object) {
	if name, ok := event["type"]; ok {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(event))
}

func encode[T object | Args | string](v T) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a script's arguments are not JSON
	}
	return string(data)
}

// content is text that an API gives as either a string or a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text + "\n")
	}
	return nil
}
