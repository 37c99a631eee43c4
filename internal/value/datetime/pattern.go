package datetime

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// MaxPatternLength is the most bytes that a pattern may have.
const MaxPatternLength = 4096

// Pattern is a compiled datetime pattern. It is safe for concurrent use.
type Pattern struct {
	text       string
	items      []item
	layout     *layout // nil unless every item has a fixed width
	unparsable error   // set if the pattern can only format
	// legacy, if set, takes the place of the items. What rival reads and they do not is an error of its own.
	legacy, rival *legacyPattern
}

// field is a number that a pattern writes or reads.
type field uint8

const (
	fieldYear field = iota
	fieldYearOfEra
	fieldEra
	fieldMonth
	fieldDay
	fieldDayOfYear
	fieldJulianDay
	fieldHour
	fieldHourFromOne
	fieldHalfDayHour
	fieldHalfDayHourFromOne
	fieldAfternoon
	fieldMinute
	fieldSecond
	fieldNano
	fieldOffset
	// The rest can only be written.
	fieldQuarter
	fieldWeekday
	fieldAlignedDay
)

type itemKind uint8

const (
	itemLiteral itemKind = iota
	itemNumber
	itemShortYear
	itemFraction
	itemName
	itemOffset
	itemGMTOffset
	itemZoneID
	itemZoneName
	itemOptional // the start of a section
)

// item is one step of a pattern.
type item struct {
	kind        itemKind
	field       field
	text        string   // a literal
	names       []string // the texts of a field's values, from its least
	least, most int      // digits
	reserved    int      // digits left for the fixed-width numbers that follow directly
	signed      bool
	long        bool // the full form of a zone's name or GMT offset
	offset      offsetStyle
	length      int // the items in an optional section
}

// compilePattern reads a pattern of Spark's letters, which are a subset of java.time's.
// If upgraded, it tells an invalid pattern that Spark 2 took from one that it did not.
func compilePattern(pattern string, upgraded bool) (*Pattern, error) {
	if len(pattern) > MaxPatternLength {
		return nil, sqlerr.Unsupported("datetime patterns of more than %d bytes", MaxPatternLength)
	}
	p := &Pattern{text: strings.Clone(pattern)}
	tokens, closed := tokenize(p.text)
	c := compiler{legacy: closed && upgraded, run: -1}
	for _, t := range tokens {
		c.hasEra = c.hasEra || t.symbol == 'G'
		if isLetter(t.symbol) && !isLegacyField(t) {
			c.legacy = false
		}
	}
	if !closed {
		return nil, c.reject(pattern, sqlerr.InvalidDatetimePattern, "a quote is not closed")
	}
	for _, t := range tokens {
		if t.symbol == 'v' {
			return nil, sqlerr.Unsupported("generic zone names (the pattern letter v)")
		}
		if !c.add(t) {
			class, reason := diagnose(t)
			return nil, c.reject(pattern, class, reason)
		}
		if strings.IndexByte("EFQq", t.symbol) >= 0 {
			p.unparsable = c.reject(pattern, sqlerr.InvalidDatetimePatternIllegalCharacter, "'"+t.text+"' can be used to format but not to parse")
		}
	}
	for len(c.open) > 0 {
		c.add(token{symbol: ']'})
	}
	p.items = c.items
	p.layout = layoutOf(p.items)
	return p, nil
}

// CheckParsing returns the error that Parse would give for any text, if the pattern can only format.
func (p *Pattern) CheckParsing() error { return p.unparsable }

// IsDateOnly reports whether the pattern writes the same for every time of a day.
func (p *Pattern) IsDateOnly() bool {
	if p.legacy != nil {
		return !slices.ContainsFunc(p.legacy.tokens, func(t token) bool { return strings.IndexByte("aHkKhmsSzZX", t.symbol) >= 0 })
	}
	return !slices.ContainsFunc(p.items, func(it item) bool {
		return it.field >= fieldHour && it.field <= fieldOffset || it.kind >= itemOffset && it.kind <= itemZoneName
	})
}

// token is a run of one letter, a bracket, or literal text, which has the symbol 0.
type token struct {
	symbol byte
	text   string
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

func tokenize(s string) (tokens []token, closed bool) {
	for s != "" {
		n := 1
		switch b := s[0]; {
		case isLetter(b):
			n = len(s) - len(strings.TrimLeft(s, s[:1]))
			tokens = append(tokens, token{b, s[:n]})
		case strings.IndexByte("[]{}#", b) >= 0:
			tokens = append(tokens, token{b, s[:1]})
		case b == '\'':
			for n = 0; n < len(s) && s[n] == '\''; {
				end := strings.IndexByte(s[n+1:], '\'')
				if end < 0 {
					return tokens, false
				}
				n += end + 2
			}
			text := "'"
			if n > 2 {
				text = strings.ReplaceAll(s[1:n-1], "''", "'")
			}
			tokens = append(tokens, token{text: text})
		default:
			for n < len(s) && s[n] >= 0x80 {
				n++
			}
			tokens = append(tokens, token{text: s[:n]})
		}
		s = s[n:]
	}
	return tokens, true
}

const legacyLetters = "GyMdkHmsSEDFwWahKzZYuXL" // those of Spark 2

func diagnose(t token) (class *sqlerr.Class, reason string) {
	switch {
	case strings.ContainsAny(t.text[:1], "YWwuec"):
		return sqlerr.InconsistentBehaviorCrossVersionDatetimeWeekBasedPattern,
			"the week-based letter '" + t.text[:1] + "' is not allowed (yyyy is the year; EXTRACT gives weeks)"
	case strings.ContainsAny(t.text[:1], "ABnNp"):
		return sqlerr.InvalidDatetimePatternIllegalCharacter, "the letter '" + t.text[:1] + "' is not allowed"
	case strings.ContainsAny(t.text[:1], "GMLEQqy"):
		return sqlerr.InvalidDatetimePatternLength, "'" + t.text + "' is too long"
	}
	return sqlerr.InvalidDatetimePattern, "'" + t.text + "' has no meaning (put literal text in single quotes)"
}

type compiler struct {
	items  []item
	open   []int // the optional sections not yet closed
	run    int   // the number that leads the adjacent numbers just added, or -1
	hasEra bool
	legacy bool // Spark 2 accepted the pattern, which decides the class of an error
}

func (c *compiler) reject(pattern string, class *sqlerr.Class, reason string) error {
	if c.legacy {
		class = sqlerr.InconsistentBehaviorCrossVersionDatetimePatternRecognition
	}
	return class.New("The datetime pattern '%s' is not valid: %s.", pattern, reason)
}

// add appends the item for t, and reports whether t is valid.
func (c *compiler) add(t token) bool {
	it := item{text: t.text}
	ok := true
	switch t.symbol {
	case 0:
	case '[':
		it.kind = itemOptional
		c.open = append(c.open, len(c.items))
	case ']':
		if len(c.open) == 0 {
			return false
		}
		start := c.open[len(c.open)-1]
		c.items[start].length = len(c.items) - start - 1
		c.open = c.open[:len(c.open)-1]
		c.run = -1
		return true
	default:
		it, ok = letterItem(t.symbol, len(t.text), c.hasEra)
	}
	switch {
	case it.most == 0 || it.kind == itemFraction && it.most > 1:
		c.run = -1
	case c.run >= 0 && it.least == it.most:
		c.items[c.run].reserved += it.most
	default:
		if c.run >= 0 {
			c.items[c.run].reserved = 0
		}
		c.run = len(c.items)
	}
	c.items = append(c.items, it)
	return ok
}

const maxDigits = 18

// letterItem returns the item for n times a letter, and whether that is valid.
func letterItem(letter byte, n int, hasEra bool) (item, bool) {
	switch letter {
	case 'y':
		year := item{kind: itemNumber, field: fieldYear, least: n, most: maxDigits, signed: true}
		if hasEra {
			year.field = fieldYearOfEra
		}
		if n == 2 {
			year.kind, year.most, year.signed = itemShortYear, 2, false
		}
		return year, n <= 6
	case 'G':
		return nameItem(fieldEra, n, []string{"BC", "AD"}, []string{"Before Christ", "Anno Domini"})
	case 'M', 'L':
		return numberOrName(fieldMonth, n, abbreviated(monthNames), monthNames)
	case 'Q', 'q':
		return numberOrName(fieldQuarter, n, []string{"Q1", "Q2", "Q3", "Q4"},
			[]string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"})
	case 'E':
		return nameItem(fieldWeekday, n, abbreviated(dayNames), dayNames)
	case 'a':
		return item{kind: itemName, field: fieldAfternoon, names: []string{"AM", "PM"}}, n == 1
	case 'd', 'H', 'k', 'K', 'h', 'm', 's':
		fields := [...]field{fieldDay, fieldHour, fieldHourFromOne, fieldHalfDayHour, fieldHalfDayHourFromOne, fieldMinute, fieldSecond}
		return numberItem(fields[strings.IndexByte("dHkKhms", letter)], n, 2)
	case 'D':
		return numberItem(fieldDayOfYear, n, 3)
	case 'F':
		return numberItem(fieldAlignedDay, n, 1)
	case 'g':
		return item{kind: itemNumber, field: fieldJulianDay, least: n, most: maxDigits, signed: true}, n <= 9
	case 'S':
		return item{kind: itemFraction, field: fieldNano, least: 1, most: n}, n <= 9
	}
	return zoneItem(letter, n)
}

func numberItem(f field, n, widest int) (item, bool) {
	it := item{kind: itemNumber, field: f, least: n, most: widest}
	if n == 1 {
		it.most = maxDigits
	}
	return it, n <= widest
}

func nameItem(f field, n int, short, full []string) (item, bool) {
	if n < 4 {
		full = short
	}
	return item{kind: itemName, field: f, names: full}, n <= 4
}

func numberOrName(f field, n int, short, full []string) (item, bool) {
	if n <= 2 {
		return numberItem(f, n, 2)
	}
	return nameItem(f, n, short, full)
}

func abbreviated(names []string) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = name[:3]
	}
	return short
}

// offsetStyles are those of one to five letters x.
var offsetStyles = [...]offsetStyle{
	{"+00", false, 1, 2}, {"+0000", false, 2, 2}, {"+00:00", true, 2, 2}, {"+0000", false, 2, 3}, {"+00:00", true, 2, 3},
}

func zoneItem(letter byte, n int) (item, bool) {
	switch {
	case letter == 'V':
		return item{kind: itemZoneID}, n == 2
	case letter == 'z':
		return item{kind: itemZoneName, long: n == 4}, n <= 4
	case letter == 'O' || letter == 'Z' && n == 4:
		return item{kind: itemGMTOffset, long: n == 4}, n == 1 || n == 4
	case letter == 'Z' && n < 4:
		return item{kind: itemOffset, offset: offsetStyles[1]}, true
	case n > 5 || letter != 'x' && letter != 'X' && letter != 'Z':
		return item{}, false
	}
	style := offsetStyles[n-1]
	if letter != 'x' {
		style.zero = "Z"
	}
	return item{kind: itemOffset, offset: style}, true
}
