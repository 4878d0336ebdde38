-- Literals, quoting and the names of columns.
1, 2147483648, 9223372036854775808, -2147483648, 1Y, 2S, 3L, 1.50, .5, 5., 1e3, 1.5E-2, 2D, 2.5F, 1.10BD, 0.05, 0.0, 100BD
"txt", 'o''neil', "say ""hi""", 'a' 'b', 'it\'s', '\d\%\_', r'\d+\n', '\101\u00e9\0z', '$1 $T $*'
TRUE, false, NULL, X'1aF', DATE '2024-02-29', TIMESTAMP '2024-02-29 10:11:12.5', TIMESTAMP '2024-02-29T10:11:12+02:00', DATE'2024'
INTERVAL 1 DAY, INTERVAL '2' HOUR, INTERVAL '1 02:03:04.5' DAY TO SECOND, INTERVAL 1 DAY 2 HOURS, INTERVAL '3 days', INTERVAL -5 MINUTES, INTERVAL 2 WEEKS
TIMESTAMP_NTZ '2024-02-29 10:11:12', CAST(ts_s AS TIMESTAMP_NTZ), CAST(dt AS TIMESTAMP_NTZ), to_timestamp_ntz(ts_s)
SELECT ID, Qty, `UNIT PRICE`, s.TXT, s.`grp` FROM <SOURCE> AS s
SELECT id, qty q, den AS `a``b`, amt AS `order`, txt AS date, grp AS value, dt AS year, flag key FROM <SOURCE>
SELECT id, qty + 1, -qty, upper(txt), CAST(qty AS STRING), CAST(qty + 1 AS BIGINT), coalesce(txt, 'x'), 'lit', 12.5, NULL FROM <SOURCE>
SELECT id, qty > 1, txt IS NULL, IF(flag, 1, 0), CASE WHEN flag THEN 'y' ELSE 'n' END, qty IN (1, 2), grp || txt, round(amt, 2), year(dt) FROM <SOURCE>
SELECT id, txt IS NOT NULL, trim(txt), substring(txt, 1, 2), round(dbl), to_date(date_s), qty <> 1, txt LIKE 'a%', nvl(qty, 0), date_add(dt, 1) FROM <SOURCE>
SELECT grp, count(*), count(DISTINCT qty), sum(qty), avg(amt), min(dt), max(`unit price`), count(1) + 1 FROM <SOURCE> GROUP BY grp
select ID from <SOURCE> where GRP = 'A' and not FLAG
SELECT 1 AS id, 'no table' AS v
SELECT id, qty * 2 AS twice, twice + 1 AS more FROM <SOURCE>
SELECT id, den AS qty, qty + 1 AS next FROM <SOURCE>
SELECT s.* EXCEPT (txt, tags, num_s, date_s, us_date_s, ts_s, bool_s), 1 AS one FROM <SOURCE> s WHERE id < 3
SELECT ALL id, id AS again FROM <SOURCE> WHERE id < 3;
FROM <SOURCE> SELECT id, grp
SELECT nothing FROM <SOURCE>
SELECT id, FROM <SOURCE>
SELECT id FROM <SOURCE> WHERE qty
typeof(qty), typeof(amt), typeof(qty / 2), typeof(amt * 2), typeof(split(txt, ',')), typeof(NULL), typeof(1.0 + flt)
SELECT id, 1 AS end, 2 AS interval, qty AS select_, den AS 2nd, txt AS `x.y`, grp AS first, dt AS timestamp FROM <SOURCE>
SELECT t.end, interval, 2nd, `x.y`, t.`x.y` AS z, left, count FROM (SELECT id AS end, 2 AS interval, den AS 2nd, txt AS `x.y`, grp AS left, 1 AS count FROM <SOURCE>) t
SELECT id, lpad(txt, 3), split(tags, ','), regexp_replace(txt, 'a', 'b'), substr(txt, 2), replace(txt, 'a'), qty BETWEEN 1 AND 5, qty / 2, qty % 2, concat(grp, '-'), abs(qty), datediff(dt, dt) FROM <SOURCE>
SELECT id, qty-1 AS a, qty - -1 AS b, 1-qty AS c, qty*-1 AS d, qty<-1 AS e, 1.e1 AS f FROM <SOURCE>
