package toolchain

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// mergeData returns a module of Go's linker with its data segments joined into one. The linker leaves out each run of
// zeros, which makes 100,000 segments, and their addresses compress far worse than the zeros do.
func mergeData(module []byte) ([]byte, error) {
	const headerBytes, dataSection = 8, 11
	merged, rest := bytes.Clone(module[:headerBytes]), bytes.NewBuffer(module[headerBytes:])
	for rest.Len() > 0 {
		id, _ := rest.ReadByte()
		section, err := sized(rest)
		if err == nil && id == dataSection {
			section, err = oneSegment(bytes.NewBuffer(section))
		}
		if err != nil {
			return nil, err
		}
		merged = appendSized(append(merged, id), section)
	}
	return merged, nil
}

// A segment is these around its address, and then its contents.
const beforeAddress, afterAddress = "\x00\x41", "\x0b" // memory 0, i32.const; end

func oneSegment(section *bytes.Buffer) ([]byte, error) {
	var memory []byte
	count, err := binary.ReadUvarint(section)
	for i := uint64(0); i < count && err == nil; i++ {
		before := string(section.Next(len(beforeAddress)))
		address, _ := binary.ReadUvarint(section) // A positive signed LEB128 reads as an unsigned one.
		if before != beforeAddress || string(section.Next(1)) != afterAddress {
			return nil, errors.New("the data segments have no constant address")
		}
		var contents []byte
		contents, err = sized(section)
		memory = append(memory, make([]byte, max(int(address)+len(contents)-len(memory), 0))...)
		copy(memory[address:], contents)
	}
	return appendSized([]byte("\x01"+beforeAddress+"\x00"+afterAddress), memory), err
}

func sized(from *bytes.Buffer) ([]byte, error) {
	size, err := binary.ReadUvarint(from)
	return from.Next(int(size)), err
}

func appendSized(to, contents []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(contents))), contents...)
}
