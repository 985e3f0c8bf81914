package server

import (
	"cmp"
	"io/fs"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

// An encoding is a content coding, and the suffix of a file that is stored in it.
type encoding struct{ name, suffix string }

var (
	identity = encoding{"identity", ""}
	// encodings has the smallest first, which wins a tie.
	encodings = []encoding{{"br", ".br"}, {"gzip", ".gz"}, identity}
)

// negotiate returns the stored encoding of a file that the request weights highest (RFC 9110, section 12.5.3).
// If it accepts none, that is identity, which section 12.4.1 allows in place of a 406.
func negotiate(r *http.Request, folder fs.FS, name string) encoding {
	if r.Header.Get("Range") != "" { // Part of a compressed stream cannot be decoded.
		return identity
	}
	weights := acceptedEncodings(r.Header)
	best, highest := identity, 0.0
	for _, candidate := range encodings {
		weight, listed := weights[candidate.name]
		if !listed {
			weight = weights["*"]
		}
		if weight > highest && exists(folder, name+candidate.suffix) {
			best, highest = candidate, weight
		}
	}
	return best
}

// acceptedEncodings returns the weight of each coding in Accept-Encoding, by its name in lower case.
// It skips malformed elements.
func acceptedEncodings(header http.Header) map[string]float64 {
	weights := map[string]float64{}
	for element := range strings.SplitSeq(strings.Join(header.Values("Accept-Encoding"), ","), ",") {
		name, parameters, err := mime.ParseMediaType(element) // It also takes a bare token, and folds case.
		if err != nil {
			continue
		}
		weight, err := strconv.ParseFloat(cmp.Or(parameters["q"], "1"), 64)
		if err != nil {
			continue
		}
		weights[name] = weight
	}
	return weights
}

func exists(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return err == nil
}
