package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// AllowHosts refuses a request whose Host is not an IP address, localhost or one of the hosts; "*" is any.
// Ports are ignored.
//
// This stops DNS rebinding, in which another site points its own name at this server, and its pages then read
// from here as from their own origin.
func AllowHosts(next http.Handler, hosts ...string) http.Handler {
	allowed := map[string]bool{}
	for _, host := range hosts {
		allowed[hostname(host)] = true
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostname(r.Host)
		if canBeRebound(name) && !allowed[name] && !allowed["*"] {
			message := fmt.Sprintf("host %q is not allowed; if it is yours, give it to serve's -allow-host", name)
			http.Error(w, message, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// hostname returns a host in lower case, without its port or a final dot.
func hostname(host string) string {
	address := url.URL{Host: host}
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}

// canBeRebound reports whether a browser would ask DNS for the name. Browsers never send an empty one.
func canBeRebound(name string) bool {
	_, err := netip.ParseAddr(name)
	isAddress := err == nil
	isLocal := name == "localhost" || strings.HasSuffix(name, ".localhost")
	return !isAddress && !isLocal && name != ""
}
