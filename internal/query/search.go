package query

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"sort"
	"strings"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// A search looks for text in jobs' payloads and last errors, in any case. To decode
// a job costs far more than to look through its bytes, so it first rules out whole blocks.
type search struct {
	text []byte // in lower case
	// clue is a part of the text that stored bytes must hold, unless they hold a disguise.
	clue      []byte
	disguises [][]byte
	blocks    []searchedBlock // in order
	lowered   []byte
}

type searchedBlock struct {
	first, last int64
	mayMatch    bool
}

// newSearch returns nil, which matches all, for an empty text.
func newSearch(text string) *search {
	if text == "" {
		return nil
	}
	s := &search{text: bytes.ToLower([]byte(text))}
	unreliable := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/`, r) }
	for _, part := range bytes.FieldsFunc(s.text, unreliable) {
		if len(part) > len(s.clue) {
			s.clue = part
		}
	}
	// JSON can spell any character as an escape, and two others become ASCII letters in lower case.
	s.disguises = [][]byte{[]byte(`\u00`), []byte(`\u0130`), []byte(`\u212`), []byte("\u0130"), []byte("\u212a")}
	if !bytes.ContainsAny(s.clue, "ik") {
		s.disguises = s.disguises[:1]
	}
	return s
}

// mayMatch is false only if the job does not match.
func (s *search) mayMatch(row *index.Row, r archive.Reader) (bool, error) {
	if s == nil || len(s.clue) == 0 {
		return true, nil
	}
	may, err := s.mayBeIn(row.First, r)
	if may || err != nil || row.Failed() == 0 {
		return may, err
	}
	return s.mayBeIn(row.Failed(), r)
}

func (s *search) mayBeIn(seq int64, r archive.Reader) (bool, error) {
	i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].last >= seq })
	if i == len(s.blocks) || s.blocks[i].first > seq {
		text, first, last, err := r.Text(seq)
		if err != nil {
			return false, err
		}
		s.blocks = slices.Insert(s.blocks, i, searchedBlock{first, last, s.mayHold(text)})
	}
	if !s.blocks[i].mayMatch {
		return false, nil
	}
	e, err := r.Entry(seq)
	return err == nil && s.mayHold(e.Body), err
}

func (s *search) mayHold(stored []byte) bool {
	if slices.ContainsFunc(s.disguises, func(disguise []byte) bool { return bytes.Contains(stored, disguise) }) {
		return true
	}
	s.lowered = lowerASCII(s.lowered, stored)
	return bytes.Contains(s.lowered, s.clue)
}

// lowerASCII overwrites dst with src in lower case, and padded. It takes eight bytes at
// a time: [bytes.ToLower] would decode them as UTF-8, and be most of a search's time.
func lowerASCII(dst, src []byte) []byte {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	dst = append(append(dst[:0], src...), make([]byte, 7)...)
	for rest := dst; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ tops
		upper := (low + (0x80-'A')*ones) &^ (low + (0x80-'Z'-1)*ones) &^ word & tops
		binary.LittleEndian.PutUint64(rest, word|upper>>2)
	}
	return dst
}

func (s *search) matches(j *projection.Job) bool {
	found := func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), s.text) }
	return s == nil || found([]byte(j.LastError)) || found(j.Payload) || found([]byte(unescaped(j.Payload)))
}

// unescaped returns the strings of a payload that spells some character as an
// escape, so that a search for é also finds \u00e9.
func unescaped(payload json.RawMessage) string {
	if !bytes.ContainsRune(payload, '\\') {
		return ""
	}
	var text strings.Builder
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if s, ok := token.(string); ok {
			text.WriteString(s + "\x00")
		}
	}
	return text.String()
}
