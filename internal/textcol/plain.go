package textcol

import (
	"encoding/binary"
	"math"
	"math/bits"
)

var powersOfTen = func() (p [plainDigits + 1]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = p[i-1] * 10
	}
	return p
}()

// plain reads [-]digits[.digits] of at most plainDigits digits, as most numbers
// are written. It takes eight digits at a time, and so declines a text that does
// not have eight more bytes of capacity. The text is not empty.
func plain(text []byte) (digits uint64, scale int, negative, ok bool) {
	if negative = text[0] == '-'; negative {
		text = text[1:]
	}
	if cap(text) < len(text)+8 || len(text) > plainDigits+2 {
		return 0, 0, false, false
	}
	at, point := 0, -1
	for {
		word := binary.LittleEndian.Uint64(text[at:at+8]) ^ 0x3030303030303030
		n := min(bits.TrailingZeros64((word+0x7676767676767676|word)&0x8080808080808080)/8, len(text)-at)
		digits = digits*powersOfTen[n] + eightDigits(word<<(64-8*uint(n)))
		if at += n; at == len(text) {
			break
		}
		if n < 8 {
			if text[at] != '.' || point >= 0 {
				return 0, 0, false, false
			}
			point, at = at, at+1
		}
	}
	if point < 0 {
		return digits, 0, negative, at > 0 && at <= plainDigits
	}
	// A lone 0 before the point takes no room.
	return digits, at - point - 1, negative, point > 0 && (at <= plainDigits+1 || point == 1 && text[0] == '0')
}

// eightDigits joins digits from 0 to 9, the first of them in the lowest byte.
func eightDigits(word uint64) uint64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*10000 + word>>32) & 0xffffffff
}

// quotient returns the float nearest to n/d, for a power of ten d.
func quotient(n, d uint64) float64 {
	if n < 1<<53 {
		return float64(int64(n)) / float64(int64(d)) // both are exact, so this rounds once
	}
	// Find 62 bits or more of the quotient, the last of them set if any remain.
	nShift, dShift := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	n, d = n<<nShift, d<<dShift
	q, rest := bits.Div64(n>>2, n<<62, d)
	if rest != 0 {
		q |= 1
	}
	return float64(int64(q)) * math.Float64frombits(uint64(1023-62+dShift-nShift)<<52)
}
