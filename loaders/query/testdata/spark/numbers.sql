-- Operators and functions of numbers.
qty + den, qty - den, qty * den, qty / den, qty % den, qty DIV den, pmod(qty, den), mod(qty, 3), qty % -3, -qty, +qty, - - qty
big + 1, big - qty, big * big, big / 7, big % 1000, big DIV 7, pmod(big, 7), -big - 2, big % den
qty * 2, qty * qty, -qty - 2, CAST(qty AS TINYINT) * CAST(100 AS TINYINT), CAST(qty AS SMALLINT) + 32767S, 2147483647 + 1, CAST(den AS TINYINT) % 2Y
dbl + flt, flt * flt, flt + 1, flt / 3, flt * 1.1, dbl * 1.1, dbl / 0, dbl % 2, flt % 2, pmod(dbl, 2), dbl - qty, flt + big, 1 / dbl, dbl * 1e308
amt + 1, amt - qty, amt * qty, amt / qty, amt % 3, amt DIV 3, pmod(amt, 3), amt + big, amt * big, amt / big, -amt, amt * 100, 100 / amt
amt + `unit price`, amt * `unit price`, amt % `unit price`, amt * amt * amt, amt * amt * amt * amt, amt / `unit price` / `unit price`, amt * dbl, amt + flt, amt - 0.00001
qty * 1.0, qty / 2.0, qty * 100.0 / den, big * 0.01, 1.0 / 3, 1 / 3, 10 % 3.5, qty + 0.5, 1.5 * 2, 7 DIV 2, -7 DIV 2, big / 100.00
CAST(amt AS DECIMAL(38,18)) * CAST(`unit price` AS DECIMAL(38,18)), CAST(amt AS DECIMAL(38,18)) / 3, CAST(amt AS DECIMAL(38,18)) + CAST(big AS DECIMAL(38,0)), CAST(big AS DECIMAL(38,10)) * big * big, CAST(amt AS DECIMAL(38,10)) - 1
CAST(amt AS DECIMAL(18,2)) * 2, CAST(amt AS DECIMAL(18,2)) + CAST(amt AS DECIMAL(18,2)), CAST(big AS DECIMAL(18,0)) * CAST(big AS DECIMAL(18,0)), CAST(den AS DECIMAL(2,1)) * 9.9, amt * CAST(2 AS INT), amt * (1 + 1), amt * -2, amt * 2L
qty + NULL, NULL + NULL, amt * NULL, NULL / 2, dbl - NULL, -NULL
1 + 2 * 3 - 4 / 2, (1 + 2) * 3, 2 * 3 % 4, 1 - 2 - 3, 1 + 2 || '3', 5 & 3 | 8 ^ 2, -2 * -3, 1 < 2 = true
qty & den, qty | den, qty ^ den, ~qty, big & 255, qty << 2, qty >> 1, qty >>> 1, shiftleft(big, 65), shiftrightunsigned(big, 4), bit_count(qty), bit_count(big)
abs(qty), abs(big), abs(dbl), abs(flt), abs(amt), sign(qty), signum(amt), negative(amt), positive(dbl), abs(-2147483648)
round(dbl), round(dbl, 1), round(dbl, -2), round(flt, 1), round(flt), round(amt), round(amt, 1), round(amt, 6), round(amt, -1), round(qty, 2), round(big, -3), round(qty / den, 3), round(amt / 3, 2)
bround(dbl), bround(dbl, 2), bround(amt), bround(amt, 2), bround(qty, -1), bround(flt), round(2.5), round(-2.5), round(0.125D, 2), round(dbl * 100) / 100
floor(dbl), ceil(dbl), floor(flt), floor(amt), ceiling(amt), floor(qty), ceil(big), floor(qty / 3), floor(dbl * 1e18), floor(-0.1), rint(dbl)
floor(amt, 1), ceil(amt, -1), floor(dbl, 2), ceil(qty, -1), floor(flt, 1), ceil(big, 0)
sqrt(dbl), sqrt(qty), pow(den, 2), power(2, den), pow(10, den), pow(0, -1), pow(-8, 0.5), pi(), e(), factorial(den), degrees(dbl), radians(dbl)
~exp(den), exp(dbl), expm1(flt), ln(amt), log(2, qty), log(den, 8), log10(big), log2(qty), log1p(dbl), cbrt(dbl), pow(dbl, 1.5), pow(1.05, den), hypot(qty, den)
~sin(dbl), cos(dbl), tan(dbl), asin(dbl), acos(dbl), atan(dbl), atan2(qty, den), sinh(den), cosh(den), tanh(dbl)
log10(1000), log2(8), log(10, 100), ln(1), exp(0), ln(0), log(1, 5)
try_add(qty, 1), try_subtract(-big, 2), try_multiply(big, 2), try_divide(qty, den), try_divide(amt, den), try_mod(qty, den), try_add(dbl, 1), try_add(num_s, 1), try_multiply(amt, 2)
greatest(qty, den), least(qty, den, 5), greatest(dbl, amt), least(amt, 1), greatest(txt, grp), least(dt, DATE '2024-01-01'), greatest(dt, ts), greatest(qty, NULL), greatest(flag, false)
greatest(qty, '5')
width_bucket(dbl, 0, 10, 5), width_bucket(qty, 50, 0, 4), bin(qty), hex(qty), hex(big), hex(dbl), conv(qty, 10, 16), conv(num_s, 10, 2), conv('ff', 16, 10), conv(num_s, 10, -16), conv(substr(md5(txt), 1, 16), 16, -10)
isnan(dbl), isnan(sqrt(dbl)), nanvl(sqrt(dbl), 0), nanvl(flt, flt), sqrt(dbl) = sqrt(dbl), sqrt(dbl) > 1e300, -dbl = 0, greatest(sqrt(dbl), 1)
dbl DIV 2
flag + 1
getbit(qty, 0), bit_get(big, 33)
round(dbl * 1.1, 2), round(qty / 8, 2), round(den / 1000, 2), bround(qty / 8, 2), CAST(qty / 8 AS DECIMAL(10,2)), round(amt * qty, 2), round(100 * qty / sum(qty) OVER (), 1), round(CAST(flt AS DOUBLE), 2), round(NULL, 2)
