package snappy

// With AVX-512, decodeSome leaves little to decodeTags, which does everything on other processors.
func init() {
	if accelerated() {
		decoders = append(decoders, func(dst, tags []byte, start int) (int, int) { return decodeTags(dst, tags, start, tagTables()) })
	}
}
