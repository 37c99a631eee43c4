package parquet

import "bytes"

// A footer does not say where each row group's description starts, but all start alike. Other threads read from
// later places that look like a start. What they find counts only once the reader arrives at exactly such a place,
// so a false start costs time and changes nothing.

const (
	// leastShare is the bytes of a footer that take longer to read than another thread takes to wake.
	leastShare = 96 << 10
	// likeStart is how many first bytes descriptions share: the headers of the list of chunks and of its first field.
	likeStart = 3
	// rowGroupDepth counts the footer and its list.
	rowGroupDepth = 2
)

// stretch is some row groups that another thread reads.
type stretch struct {
	from   int // where the first of groups starts
	groups []rowGroup
	ends   []int // of each
	done   chan struct{}
}

// readRowGroups reads the list of a footer's row groups on up to so many threads.
func readRowGroups(t *thriftReader, threads int) (groups []rowGroup) {
	var ahead []*stretch
	t.List(func() {
		if groups == nil {
			ahead = startStretches(t.data, t.At, threads)
		}
		for len(ahead) > 0 && !ahead[0].mayHave(t.At) {
			ahead = ahead[1:]
		}
		if len(ahead) > 0 && ahead[0].from == t.At {
			groups = append(groups, ahead[0].take(t))
		} else {
			groups = append(groups, readRowGroup(t, groups))
		}
	})
	return groups
}

// mayHave reports whether the stretch has a row group at a position, or starts after it.
func (s *stretch) mayHave(at int) bool {
	if at != s.from {
		return at < s.from
	}
	<-s.done
	return len(s.groups) > 0
}

// take removes the first row group, and moves t past it.
func (s *stretch) take(t *thriftReader) rowGroup {
	group := s.groups[0]
	s.from = s.ends[0]
	s.groups = s.groups[1:]
	s.ends = s.ends[1:]
	t.PassTo(s.from)
	return group
}

// startStretches divides what follows the first row group's start among the threads, but for the caller's share.
func startStretches(footer []byte, first, threads int) (stretches []*stretch) {
	shares := min(threads, (len(footer)-first)/leastShare)
	for i := 1; i < shares; i++ {
		from, to := first+i*(len(footer)-first)/shares, first+(i+1)*(len(footer)-first)/shares
		start := footer[first : first+likeStart]
		if found := bytes.Index(footer[from:to], start); found >= 0 {
			s := &stretch{from: from + found, done: make(chan struct{})}
			stretches = append(stretches, s)
			go s.read(footer, s.from, to, start)
		}
	}
	return stretches
}

// read stops at damage, which the reader will meet itself if it is real.
func (s *stretch) read(footer []byte, at, to int, start []byte) {
	defer close(s.done)
	defer catch(new(error))
	for at < to && bytes.HasPrefix(footer[at:], start) {
		t := thriftReader{data: footer, At: at, pending: thriftStruct, depth: rowGroupDepth}
		s.groups = append(s.groups, readRowGroup(&t, s.groups))
		s.ends = append(s.ends, t.At)
		at = t.At
	}
}
