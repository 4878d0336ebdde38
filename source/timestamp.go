package source

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// WideTimestampSize is the number of bytes in one wide timestamp.
const WideTimestampSize = 12

// The seconds of a wide timestamp that stand for infinity and -infinity. The
// greatest and least values of Arrow's date32, and of its timestamps coarser
// than nanoseconds, mean the same.
const (
	InfiniteFuture = math.MaxInt64
	InfinitePast   = math.MinInt64
)

// WideTimestampType is an Arrow extension type for timestamps that need both
// nanoseconds and years outside 1678 to 2261. Its storage is fixed-size binary:
// little-endian int64 seconds since 1970, then uint32 nanoseconds.
type WideTimestampType struct {
	arrow.ExtensionBase
	// TimeZone is "" for a value written without a zone, as in Arrow's own type.
	TimeZone string
}

// WideTimestamp returns the wide timestamp type with the given zone.
func WideTimestamp(timeZone string) *WideTimestampType {
	storage := &arrow.FixedSizeBinaryType{ByteWidth: WideTimestampSize}
	return &WideTimestampType{ExtensionBase: arrow.ExtensionBase{Storage: storage}, TimeZone: timeZone}
}

// AppendWideTimestamp appends the stored form of an instant to dst.
func AppendWideTimestamp(dst []byte, seconds int64, nanos int32) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(seconds)), uint32(nanos))
}

// ArrayType implements [arrow.ExtensionType].
func (*WideTimestampType) ArrayType() reflect.Type { return reflect.TypeFor[WideTimestampArray]() }

// ExtensionName implements [arrow.ExtensionType].
func (*WideTimestampType) ExtensionName() string { return "sourcecompare.timestamp" }

// String implements [arrow.DataType].
func (t *WideTimestampType) String() string { return "wide_timestamp[" + t.TimeZone + "]" }

// Serialize implements [arrow.ExtensionType].
func (t *WideTimestampType) Serialize() string { return t.TimeZone }

// Deserialize implements [arrow.ExtensionType].
func (*WideTimestampType) Deserialize(storage arrow.DataType, data string) (arrow.ExtensionType, error) {
	t := WideTimestamp(data)
	if !arrow.TypeEqual(storage, t.Storage) {
		return nil, fmt.Errorf("a wide timestamp is stored as %s, not %s", t.Storage, storage)
	}
	return t, nil
}

// ExtensionEquals implements [arrow.ExtensionType].
func (t *WideTimestampType) ExtensionEquals(other arrow.ExtensionType) bool {
	o, ok := other.(*WideTimestampType)
	return ok && o.TimeZone == t.TimeZone
}

// WideTimestampArray is an array of [WideTimestampType].
type WideTimestampArray struct {
	array.ExtensionArrayBase
}

// Value returns the instant at position i.
func (a *WideTimestampArray) Value(i int) (seconds int64, nanos int32) {
	storage := a.Storage().Data()
	b := storage.Buffers()[1].Bytes()[(storage.Offset()+i)*WideTimestampSize:]
	return int64(binary.LittleEndian.Uint64(b)), int32(binary.LittleEndian.Uint32(b[8:]))
}
