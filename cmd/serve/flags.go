package main

import (
	"errors"
	"flag"
	"fmt"
	"net/url"
	"strings"
)

type settings struct {
	address, extras, export string
	chosen, origins, hosts  []string
}

func parseFlags(args []string) (settings, error) {
	var s settings
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	flags.StringVar(&s.address, "addr", "127.0.0.1:8080", "the `host:port` to listen on")
	flags.StringVar(&s.extras, "models", "", "a `folder` of further model folders")
	flags.StringVar(&s.export, "export", "",
		"write the site to this `folder`, or as one file if the name ends in .html, and do not serve it")
	flags.Func("model", "offer only this model, a `name` or a model folder; may be repeated", s.addModel)
	flags.Func("allow-origin",
		"let pages of this `origin`, such as https://docs.example.org or *, embed from here; may be repeated",
		s.allowOrigin)
	flags.Func("allow-host",
		"answer to this `name`, such as fmps.example.org or *, besides localhost and IP addresses; may be repeated",
		s.allowHost)
	_ = flags.Parse(args) // It exits on an error.
	if flags.NArg() > 0 {
		return s, fmt.Errorf("unexpected %q; see serve -help", flags.Arg(0))
	}
	return s, nil
}

func (s *settings) addModel(name string) error {
	s.chosen = append(s.chosen, name)
	return nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// allowOrigin writes an origin as browsers send it.
func (s *settings) allowOrigin(origin string) error {
	if origin != "*" {
		address, err := url.Parse(strings.ToLower(origin))
		if err != nil || address.Host == "" || strings.Trim(address.Path, "/") != "" {
			return errors.New("an origin is a scheme and a host, with no path, as in https://docs.example.org")
		}
		origin = address.Scheme + "://" + strings.TrimSuffix(address.Host, defaultPorts[address.Scheme])
	}
	s.origins = append(s.origins, origin)
	return nil
}

func (s *settings) allowHost(host string) error {
	if host != "*" && (host == "" || strings.ContainsAny(host, "/*, ")) {
		return errors.New("a host is one whole name, with no scheme or path, as in fmps.example.org")
	}
	s.hosts = append(s.hosts, host)
	return nil
}
