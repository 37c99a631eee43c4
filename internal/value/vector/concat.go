package vector

import (
	"slices"

	"github.com/gsql/gsql/internal/value/types"
)

// AppendLater makes room in the flat vector v for flat parts, and returns tasks that copy them in and may run at the same time.
func (v *Vector) AppendLater(parts []*Vector) (tasks []func()) {
	if v.Type.IsNested() {
		return []func(){func() {
			for _, part := range parts {
				v.AppendAll(part)
			}
		}}
	}
	had, size := v.Len, len(v.Data)
	if width := v.Type.Width(); width > 0 {
		size = v.Len * width
	}
	room := new(Vector) // v as this call leaves it, since another may follow before the tasks have run
	for _, part := range parts {
		row, at := v.Len, size
		tasks = append(tasks, func() { room.place(part, row, at) })
		v.Len += part.Len
		size += len(part.content())
	}
	if v.Type.Storage() == types.StoreBytes {
		offset(size)
		v.Offsets = Resized(v.Offsets[:had+1], v.Len+1)
	}
	v.Data = Resized(v.Data, size)
	if v.HasNulls() || slices.ContainsFunc(parts, (*Vector).HasNulls) {
		v.Nulls = Extended(v.Nulls, v.Len)
	}
	*room = *v
	return tasks
}

// content returns the bytes of the values of a flat vector that is not nested.
func (v *Vector) content() []byte {
	if v.Type.Storage() == types.StoreBytes {
		return v.Data[v.Offsets[0]:v.Offsets[v.Len]]
	}
	return v.Data[:v.Len*v.Type.Width()]
}

// place copies part to the room that starts at that row, and at that byte of Data.
func (v *Vector) place(part *Vector, row, at int) {
	copy(v.Data[at:], part.content())
	if part.HasNulls() {
		copy(v.Nulls[row:], part.Nulls)
	}
	if v.Type.Storage() == types.StoreBytes {
		ends, shift := v.Offsets[row+1:][:part.Len], uint32(at)-part.Offsets[0]
		for i, end := range part.Offsets[1 : part.Len+1] {
			ends[i] = end + shift
		}
	}
}
