package parquet

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// The library keeps one list of codecs for a whole program. These only read more than its own do.
func init() {
	snappy, _ := compress.GetCodec(compress.Codecs.Snappy)
	compress.RegisterCodec(compress.Codecs.Snappy, emptySnappy{snappy})
	if _, err := compress.GetCodec(compress.Codecs.Lz4); err != nil {
		blocks, _ := compress.GetCodec(compress.Codecs.Lz4Raw)
		compress.RegisterCodec(compress.Codecs.Lz4, legacyLZ4{blocks})
	}
}

// emptySnappy reads no bytes as no values, which is how Spark writes a version 2 page of nulls.
type emptySnappy struct{ compress.Codec }

func (c emptySnappy) Decode(dst, src []byte) []byte {
	if len(src) == 0 {
		return dst[:0]
	}
	return c.Codec.Decode(dst, src)
}

// legacyLZ4 reads the deprecated codec LZ4, which the library lacks. Hadoop's writers put two
// sizes before each block, and early Arrow and fastparquet wrote one bare block.
type legacyLZ4 struct{ compress.Codec }

func (c legacyLZ4) Decode(dst, src []byte) []byte {
	written, rest := 0, src
	for len(rest) >= 8 {
		unpacked, packed := int64(binary.BigEndian.Uint32(rest)), int64(binary.BigEndian.Uint32(rest[4:]))
		if packed > int64(len(rest)-8) || unpacked > int64(len(dst)-written) {
			break
		}
		block, err := compress.Decode(c.Codec, dst[written:][:unpacked], rest[8:][:packed])
		if err != nil || int64(len(block)) != unpacked {
			break
		}
		if written, rest = written+len(block), rest[8+packed:]; len(rest) == 0 {
			return dst[:written]
		}
	}
	return c.Codec.Decode(dst, src)
}
