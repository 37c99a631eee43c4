package json

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/jsontext"
	"github.com/gsql/gsql/internal/storage/textfile"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/vector"
)

// The records of one source differ in their scalars, but the text between two
// scalars, such as `},"tags":[`, comes again and again. A layout is an automaton
// of such texts, learned from records that the parser took. It checks each in one
// comparison, and leaves any record that strays from it to the parser.

// Selection names the members of an object that are of use.
// That of an array applies to its elements. Nil selects everything.
type Selection map[string]Member

// Member is a selected member.
type Member struct {
	Selection Selection
	field     uint16 // counted from 1, or 0
}

// slot is a path into the records, where all the elements of an array count as one.
// It is a state of the automaton, since the path decides which brackets are open.
type slot struct {
	edges   *edge  // what has come after a scalar here
	classes uint64 // of those scalars
	used    bool   // its values become tokens

	Member
	element *slot
	members map[string]*slot
}

// edge is the text from one scalar to the next.
type edge struct {
	text       string
	head, mask [2]uint64 // the first headSize bytes of text
	to         *slot     // nil at the end of the record
	cues       []cue
	other      *edge // the next to try
}

const headSize = 16

// cue is a name or a bracket within the text of an edge.
type cue struct {
	tag
	closes     bool
	start, end uint32
}

type layout struct {
	start, root slot
	size        int // roughly, in bytes
	// Records that miss are parsed twice, so only a small share of them may.
	records, hits, misses int
	// missed is set while the document holds a record that the layout does not know.
	missed bool
	// fitted is set while it holds one that the layout knows. Neither is set if the layout was not tried.
	fitted bool
}

const (
	mostEdges      = 24 // of one slot, as they are tried in turn
	largestLayout  = 512 << 10
	partSize       = 128 // the rough bytes of a slot or an edge
	freeMisses     = 64
	hitsPerMiss    = 8
	recordsPerMiss = 256
)

// record replaces the tokens by those of the value that starts at a position, and returns where it ends.
func (d *Document) record(at int) int {
	l := &d.layout
	l.records++
	l.missed, l.fitted = false, false
	if l.misses < freeMisses+l.hits/hitsPerMiss+l.records/recordsPerMiss {
		if end := d.predict(at); end != failed {
			l.hits++
			l.fitted = true
			return end
		}
		l.misses++
		l.missed = true
	}
	d.tokens = d.tokens[:0]
	return d.value(at, 0)
}

var startsScalar = func() (table [256]bool) {
	for _, c := range []byte(`"'+-0123456789tfnNI`) {
		table[c] = true
	}
	return table
}()

// predict is record for a value that has only known edges. The usual cases make no call, which halves its time.
func (d *Document) predict(at int) int {
	if len(d.padded) <= len(d.text)+headSize {
		d.copied = vector.Extended(append(d.copied[:0], d.text...), len(d.text)+headSize+1)
		d.padded = textfile.View(d.copied)
	}
	text := d.padded
	d.tokens = d.tokens[:0]
	var open uint32 // the innermost open container, whose next leads to the one around it
	for state := &d.layout.start; at < len(d.text); {
		head := text[at : at+headSize]
		first, second := textfile.Word(head, 0), textfile.Word(head, 8)
		e := state.edges
		for ; e != nil; e = e.other {
			if (first^e.head[0])&e.mask[0]|(second^e.head[1])&e.mask[1] == 0 && at+len(e.text) <= len(d.text) &&
				(startsScalar[text[at+len(e.text)]] || e.to == nil) && (len(e.text) <= headSize || strings.HasPrefix(text[at:], e.text)) {
				break
			}
		}
		if e == nil {
			break
		}
		for _, c := range e.cues {
			start, count := uint32(at)+c.start, uint32(len(d.tokens))
			switch {
			case c.kind == String:
				d.tokens = append(d.tokens, token{c.tag, start, uint32(at) + c.end, count + 1})
			case c.closes:
				container := &d.tokens[open]
				open = container.next
				container.end, container.next = uint32(at)+c.end, count
			default:
				d.tokens = append(d.tokens, token{c.tag, start, start, open})
				open = count
			}
		}
		at += len(e.text)
		state = e.to
		if state == nil {
			return at
		}

		kind, escaped, end := Null, false, failed
		if c := text[at]; c == '"' {
			closing := at + 1
			for ; closing+8 < len(text); closing += 8 {
				if found := jsontext.Specials(textfile.Word(text, closing), '"'); found != 0 {
					closing += bits.TrailingZeros64(found) / 8
					break
				}
			}
			if text[closing] == '"' {
				kind, end = String, closing+1
			}
		} else if c-'1' < 9 || c == '0' && text[at+1] == '.' {
			kind, end = Integer, digitsEnd(text, at)
			if text[end] == '.' && end+1 < len(text) && text[end+1]-'0' <= 9 {
				kind, end = Float, digitsEnd(text, end+1)
			}
		}
		if end == failed || kind != String && text[end]|0x20 == 'e' {
			kind, escaped, end = d.scalar(at)
		}
		if end == failed || d.infers && state.classes&classOf(kind, text[at:end]) == 0 {
			break
		}
		if state.used {
			d.tokens = append(d.tokens, scalarToken(kind, escaped, at, end, len(d.tokens)))
		}
		at = end
	}
	return failed
}

// digitsEnd returns the index of the first byte from at on that is no digit, or one in the last word of the padding.
func digitsEnd(text string, at int) int {
	for ; at+8 < len(text); at += 8 {
		if found := decimal.NonDigits(textfile.Word(text, at)); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return at
}

// classOf returns a bit that the source of a scalar shares only with others of the same inferred type.
func classOf(kind Kind, source string) uint64 {
	switch {
	case kind == String && len(source) == len(`""`):
		return 1 << Null
	case kind != Integer || len(source) < textfile.BigIntDigits:
		return 1 << (kind & 63)
	}
	digits, negative := textfile.CutSign(source)
	for digits != "" && digits[0] == '0' {
		digits = digits[1:]
	}
	if textfile.FitsBigInt(digits, negative) {
		return 1 << Integer
	}
	return 1 << min(len(digits), 63)
}

// learn adds the valid record in the document to the layout, if it missed.
func (d *Document) learn() {
	if d.layout.missed {
		d.extendLayout()
	}
}

func (d *Document) extendLayout() {
	l, root := &d.layout, d.tokens[0]
	l.missed = false
	if root.kind != Object && root.kind != Array {
		return
	}
	if l.size == 0 || l.size > largestLayout {
		*l = layout{root: slot{used: true, Member: Member{Selection: d.Selection}}, records: l.records, hits: l.hits, misses: l.misses}
	}
	walk := learner{Document: d, from: &l.start, at: root.start}
	if walk.visit(0, &l.root) {
		walk.link(root.end, nil)
	}
}

// learner walks a record, and gathers the edge that starts at a position.
type learner struct {
	*Document
	from *slot
	at   uint32
	cues []cue
}

// visit reports whether the layout had room for the value.
func (l *learner) visit(value int, s *slot) bool {
	t := l.tokens[value]
	if l.layout.size > largestLayout {
		return false
	}
	if t.kind != Object && t.kind != Array {
		if t.kind == String {
			t.start, t.end = t.start-1, t.end+1
		}
		l.link(t.start, s)
		s.classes |= classOf(t.kind, l.text[t.start:t.end])
		l.from, l.at = s, t.end
		return true
	}
	l.cue(s, t, false)
	for i := value + 1; i < int(t.next); i = int(l.tokens[i].next) {
		var child *slot
		if t.kind == Object {
			child = l.member(s, l.Text(i))
			l.cue(child, l.tokens[i], false)
			i++
		} else {
			child = l.element(s)
		}
		if !l.visit(i, child) {
			return false
		}
	}
	l.cue(s, t, true)
	return true
}

func (l *learner) element(array *slot) *slot {
	if array.element == nil {
		array.element = &slot{used: array.used, Member: Member{Selection: array.Selection}}
		l.layout.size += partSize
	}
	return array.element
}

func (l *learner) member(object *slot, name string) *slot {
	member := object.members[name]
	if member == nil {
		selected, ok := object.Selection[name]
		member = &slot{used: object.used && (ok || object.Selection == nil), Member: selected}
		if object.members == nil {
			object.members = map[string]*slot{}
		}
		object.members[strings.Clone(name)] = member
		l.layout.size += partSize + len(name)
	}
	return member
}

// cue notes a token, of which a bracket has only one end within the edge.
func (l *learner) cue(s *slot, t token, closes bool) {
	if s.used {
		t.field = s.field
		l.cues = append(l.cues, cue{t.tag, closes, t.start - l.at, t.end - l.at})
	}
}

// link ends the edge at a position.
func (l *learner) link(end uint32, to *slot) {
	text, cues := l.text[l.at:end], l.cues
	l.cues = l.cues[:0]
	last, count := &l.from.edges, 0
	for ; *last != nil; last = &(*last).other {
		if (*last).text == text {
			return
		}
		count++
	}
	if count == mostEdges || len(text) > largestLayout/64 {
		return
	}
	e := &edge{text: strings.Clone(text), to: to, cues: slices.Clone(cues)}
	for i := range min(len(text), headSize) {
		e.head[i/8] |= uint64(text[i]) << (i % 8 * 8)
		e.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	*last = e
	l.layout.size += partSize + len(text) + 12*len(cues)
}
