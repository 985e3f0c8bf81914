package imagefile

import (
	"encoding/binary"
	"slices"
)

// keptIPTC keeps the character set and the application record, but for its places and its preview.
func keptIPTC(iim []byte) (kept []byte) {
	const marker, headSize, extended = 0x1c, 5, 0x8000
	const characterSet, firstPreview = 90, 200
	places := []byte{26, 27, 90, 92, 95, 100, 101}
	for len(iim) >= headSize && iim[0] == marker {
		record, dataSet, size := iim[1], iim[2], int(binary.BigEndian.Uint16(iim[3:]))
		if size >= extended || headSize+size > len(iim) { // Only a preview is that long, and it comes last.
			break
		}
		if (record == 1 && dataSet == characterSet) ||
			(record == 2 && dataSet < firstPreview && !slices.Contains(places, dataSet)) {
			kept = append(kept, iim[:headSize+size]...)
		}
		iim = iim[headSize+size:]
	}
	return kept
}

// iptcResource starts the Photoshop image resource that holds IPTC.
const iptcResource = "8BIM\x04\x04"

// iptcIn finds IPTC among Photoshop's resources. Each has a type, a name and data, the last two padded to be even.
func iptcIn(resources []byte) []byte {
	for len(resources) > len(iptcResource) {
		start := len(iptcResource) + int(resources[len(iptcResource)])&^1 + 2 + 4
		if start > len(resources) {
			break
		}
		end := min(start+int(binary.BigEndian.Uint32(resources[start-4:])), len(resources))
		if startsWith(resources, iptcResource) {
			return resources[start:end]
		}
		resources = resources[min(end+end%2, len(resources)):]
	}
	return nil
}

func asResource(iptc []byte) []byte {
	head := binary.BigEndian.AppendUint32([]byte(iptcResource+"\x00\x00"), uint32(len(iptc)))
	return slices.Concat(head, iptc, make([]byte, len(iptc)%2))
}
