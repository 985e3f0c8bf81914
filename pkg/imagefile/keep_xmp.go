package imagefile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// xmpSchemas are the namespaces that are kept, each with the properties that are not: places and previews.
// Any other may hold a location, a depth map or the original picture.
var xmpSchemas = map[string][]string{
	"adobe:ns:meta/": nil,
	"http://www.w3.org/1999/02/22-rdf-syntax-ns#": nil,
	"http://purl.org/dc/elements/1.1/":            {"coverage", "format"},
	"http://ns.adobe.com/xap/1.0/":                {"Thumbnails", "PageInfo"},
	"http://ns.adobe.com/xap/1.0/rights/":         nil,
	"http://ns.adobe.com/photoshop/1.0/": {
		"City", "State", "Country", "ColorMode", "ICCProfile", "DocumentAncestors", "TextLayers",
	},
	"http://ns.adobe.com/lightroom/1.0/":          nil,
	"http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/": {"Location", "CountryCode"},
	"http://iptc.org/std/Iptc4xmpExt/2008-02-29/": {"LocationCreated", "LocationShown"},
	"http://ns.useplus.org/ldf/xmp/1.0/":          nil,
	"http://creativecommons.org/ns#":              nil,
	"http://ns.google.com/photos/1.0/panorama/":   nil,
	"http://ns.adobe.com/exif/1.0/": {
		"GPS", "MakerNote", "PixelXDimension", "PixelYDimension", "SubjectArea", "SubjectLocation",
	},
}

// keptXMP copies a packet's tokens, with their own prefixes. It returns nil for what is not XML.
func keptXMP(packet []byte) []byte {
	namespaces := map[string]string{}
	keeps := func(name xml.Name) bool {
		dropped, known := xmpSchemas[namespaces[name.Space]]
		return known && !slices.ContainsFunc(dropped, func(start string) bool { return strings.HasPrefix(name.Local, start) })
	}
	var kept bytes.Buffer
	skipped := 0 // the depth inside an element that is dropped
	for tokens := xml.NewDecoder(bytes.NewReader(bytes.TrimRight(packet, "\x00"))); ; {
		token, err := tokens.RawToken()
		if errors.Is(err, io.EOF) && kept.Len() > 0 {
			return []byte("<?xpacket begin=\"\ufeff\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>" + kept.String() + `<?xpacket end="w"?>`)
		} else if err != nil {
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			for _, a := range token.Attr {
				if a.Name.Space == "xmlns" {
					namespaces[a.Name.Local] = a.Value
				} else if a.Name == (xml.Name{Local: "xmlns"}) {
					namespaces[""] = a.Value
				}
			}
			if skipped > 0 || !keeps(token.Name) {
				skipped++
				continue
			}
			kept.WriteString("<" + prefixed(token.Name))
			for _, a := range token.Attr {
				if strings.HasPrefix(prefixed(a.Name), "xml") || keeps(a.Name) {
					kept.WriteString(" " + prefixed(a.Name) + `="` + escaped([]byte(a.Value)) + `"`)
				}
			}
			kept.WriteString(">")
		case xml.EndElement:
			if skipped > 0 {
				skipped--
				continue
			}
			kept.WriteString("</" + prefixed(token.Name) + ">")
		case xml.CharData:
			if skipped == 0 && len(bytes.TrimSpace(token)) > 0 {
				kept.WriteString(escaped(token))
			}
		}
	}
}

func prefixed(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }

func escaped(text []byte) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, text) // A builder takes anything.
	return out.String()
}
