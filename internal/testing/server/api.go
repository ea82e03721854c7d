package server

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
)

// API runs a plain HTTP API until stdin closes, and adds each request's line to
// the file "journal". It answers with the request itself, except:
//
//	/files/NAME           that file of the working folder
//	/status/CODE          that status, with JSON
//	/redirect/CODE?to=URL a redirect, which repeats the query
//	/mirror               the request's body and Content-Type
//	/hang, /drop          never; the second closes the connection
func API() {
	journal := must(os.OpenFile("journal", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	mux := http.NewServeMux()
	mux.HandleFunc("/", echoRequest)
	mux.Handle("/files/", http.StripPrefix("/files/", http.FileServer(http.Dir("."))))
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Link", "<"+r.RequestURI+">")
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"z":%d,"a":12345678901234567890}`, code)
	})
	mux.HandleFunc("/redirect/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.Header().Set("Location", r.URL.Query().Get("to")+"?"+r.URL.RawQuery)
		w.WriteHeader(code)
	})
	mux.HandleFunc("/mirror", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = w.Write(body)
	})
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		fmt.Fprintln(journal, "hung up")
	})
	mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(journal, r.Method, r.RequestURI)
		mux.ServeHTTP(w, r)
	}))
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// echoRequest leaves out the headers that every request has.
func echoRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprintln(w, r.Method, r.RequestURI)
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if !slices.Contains(strings.Fields("Accept Accept-Encoding Connection Content-Length User-Agent"), name) {
			fmt.Fprintf(w, "%s: %s\n", name, strings.Join(r.Header[name], " | "))
		}
	}
	if len(body) > 0 {
		fmt.Fprintln(w, strings.ReplaceAll(strings.Trim(strconv.QuoteToASCII(string(body)), `"`), `\"`, `"`))
	}
}
