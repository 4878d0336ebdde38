// Package diff compares two sources, and gives a plain [Result]. It knows no
// file format, driver or test framework.
//
// A comparison has three outcomes: equal, different, and an error when it could
// not be made. These rules decide what is equal:
//
//   - Columns pair by name, exactly and then ignoring case. One that only one
//     side has is a difference.
//   - NULL equals NULL and nothing else, whatever the tolerance.
//   - Integers and decimals compare by exact value. A float equals an exact
//     number that rounds to it, and a float64 meets a float32 as a float32. NaN
//     equals NaN, and -0 equals 0.
//   - Text is exact, except that blanks which pad a CHAR(n) don't count. Against
//     another type it is read as that type, losing nothing.
//   - Times compare as instants, to the nanosecond. A date is its midnight.
//   - Lists compare in order; maps, structs and JSON by meaning.
//   - Keys follow the same rules without tolerance. A key that either side has
//     twice is a difference, and its rows are not compared.
package diff
