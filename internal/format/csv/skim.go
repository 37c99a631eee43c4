package csv

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/gsql/gsql/internal/format/textfile"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/vector"
)

// Most values only confirm what a column's first values have shown. The loops
// here pass over those cheaply, and leave any other value to the judge.

// skim returns the first record from row on whose field could change g.
func (j *judge) skim(g *guess, s *scanner, row, field int) int {
	switch open, times := j.open(g), &j.o.Times; {
	case !g.seen || j.o.emptyValue != "":
	case open == pointNumber && g.pointSize == sizeDouble:
		return s.skimNumbers(row, field, types.MaxPrecision, 1)
	case open&pointNumber != 0 && g.pointSize == sizeInt:
		return s.skimNumbers(row, field, len("999999999"), 0)
	case open&pointNumber != 0 && (open == pointNumber || g.commaSize != sizeInt):
		return s.skimNumbers(row, field, types.MaxNarrowPrecision, 0)
	case open&(sparkTime|spelledTime) != 0 && times.Date == nil && times.Timestamp == nil:
		return s.skimTimes(row, field, g.hasClock || open == sparkTimestamp)
	}
	return row
}

// skimNumbers passes over digits without a leading zero, perhaps after a minus
// sign. It looks at eight bytes at once, so few branches depend on a value's length.
func (s *scanner) skimNumbers(row, field, mostBytes, mostPoints int) int {
	text, fields, records := s.text[:cap(s.text)], s.fields, s.records
	for ; row < len(records); row++ {
		r := &records[row]
		if field >= int(r.count) {
			continue
		}
		f := fields[int(r.first)+field]
		at, end := int(f.start), int(f.end)
		if at == end {
			continue
		}
		if end+8 > len(text) {
			break
		}
		at += vector.Bit(text[at] == '-')
		leadingZero := vector.Bit(text[at] == '0') & vector.Bit(text[at+1]-'0' <= 9) & vector.Bit(at+1 < end)
		length, points := end-at, 0
		var others uint64
		for ; at < end; at += 8 {
			word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*eachByte
			inside := uint64(highBits) >> (64 - 8*min(end-at, 8))
			point := inside &^ nonZero(word^('.'^'0')*eachByte)
			others |= (word&lowBits + (0x80-10)*eachByte | word) & inside &^ point
			points += bits.OnesCount64(point)
		}
		if others != 0 || leadingZero != 0 || points > mostPoints || length <= points || length > mostBytes {
			break
		}
	}
	return row
}

// skimTimes passes over dates in the standard spelling, and over timestamps too if clocks is set.
func (s *scanner) skimTimes(row, field int, clocks bool) int {
	for ; row < len(s.records); row++ {
		if r := &s.records[row]; field < int(r.count) {
			f := s.fields[int(r.first)+field]
			value := textfile.View(s.text[f.start:f.end])
			if value != "" && (!clocks && len(value) > len(time.DateOnly) || !isStandardTime(value)) {
				break
			}
		}
	}
	return row
}
