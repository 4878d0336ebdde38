-- Functions of text.
length(txt), char_length(txt), len(tags), octet_length(txt), bit_length(txt), length(CAST(txt AS BINARY)), ascii(txt), chr(qty + 64), char(233), reverse(txt), reverse(qty)
upper(txt), lower(txt), ucase(tags), lcase('ΟΔΟΣ İI'), initcap(txt), initcap(tags), initcap('ßa éCOLE  x-y'), upper('ǆ ﬁ')
substr(txt, 0, 3), substr(txt, 3), substr(txt, -3), substr(txt, -20, 17), substr(txt, 2, 0), substr(txt, 2, -1), substr(txt, 50), substr(txt, den, qty), substring(txt FROM 2 FOR 3), substring(txt FROM -2), substr(CAST(txt AS BINARY), 2, 3)
left(txt, 3), right(txt, 3), left(txt, den), right(txt, den), left(txt, 0), right(txt, 100), right(big, 2)
trim(txt), trim(BOTH 'a' FROM txt), trim(TRAILING 'a\t' FROM txt), trim(LEADING FROM txt), trim('ah' FROM txt), rtrim('a', txt), btrim(txt), btrim(txt, 'al'), trim('', txt), trim('a', txt)
lpad(txt, 10), rpad(txt, 10), lpad(txt, 3, '*'), lpad(txt, 0, '*'), rpad(txt, -1, '*'), lpad(txt, 9, ''), lpad(txt, 12, 'é日'), lpad(id, 5, '0'), rpad(grp, den, NULL)
concat(), concat(txt), concat(txt, NULL), concat('<', grp, '>', txt), txt || grp || NULL, qty || den, concat(CAST(grp AS BINARY), X'00')
concat_ws('-', txt, NULL, grp), concat_ws(NULL, txt, grp), concat_ws('', qty, dbl, amt, ts, flag), concat_ws(';', split(tags, ','), grp, array('x', NULL)), concat_ws(','), concat_ws(grp, txt, txt)
repeat(grp, den), repeat('ab', 2), space(den), replace(txt, 'a'), replace(txt, '', 'x'), replace(txt, 'a', NULL), replace(txt, '\\', '/'), translate(txt, 'aeaé', 'XY'), translate(num_s, ',.', '')
instr(txt, ''), instr(txt, 'ö'), instr(txt, NULL), locate('a', txt), locate('a', txt, 0), locate('a', txt, den), locate('', txt, 3), position('a' IN txt), position('a', txt, 2), locate('テ', txt, 2), locate('', txt, 50)
contains(txt, 'a'), startswith(txt, 'al'), endswith(txt, 'a'), contains(txt, ''), startswith(big, 1), endswith(txt, grp)
substring_index(tags, ',', 1), substring_index(tags, ',', 2), substring_index(tags, ',', -1), substring_index(tags, ',', den), substring_index(tags, '', 1), substring_index('aaaa', 'aa', 2), substring_index('aaaa', 'aa', -2)
split_part(tags, ',', 2), split_part(tags, ',', -1), split_part(tags, '|', 3), split_part(tags, '', 1), split_part(tags, '.', 9), find_in_set('b', tags), find_in_set('', tags), find_in_set('a,b', tags), elt(den, 'a', txt, qty)
overlay(txt PLACING '__' FROM 2), overlay(txt PLACING '_' FROM 2 FOR 3), overlay(txt, 'X', 1, 0), levenshtein(txt, 'alpha'), soundex(txt), soundex('Tymczak'), soundex('Ashcraft'), mask(txt), mask(txt, '*', NULL, '#', '.')
format_number(dbl, 2), format_number(amt, 2), format_number(qty, 0), format_number(big, 1), format_number(flt, 3), format_number(dbl, 0), format_number(amt, den), format_number(dbl, 20)
format_number(dbl, '#,##0.00'), format_number(amt, '#.##'), format_number(qty, '000'), format_number(dbl, '0.0#'), format_number(amt, '#,###.00'), format_number(dbl, '###')
format_string('%s-%d', txt, qty), format_string('%05d|%,d|%+d|%-6d|', qty, big, den, den), printf('%.2f %8.1f %f%%', dbl, flt, dbl), format_string('%2$s %1$s', grp, amt), format_string('%10s|%-4.2s|%x', txt, txt, qty), format_string('%s %s', dbl, flag)
txt LIKE 'a%', txt LIKE '%a', txt LIKE '_lpha', txt LIKE '%\_%', txt LIKE '%\\%%', txt NOT LIKE '%a%', txt LIKE '', txt LIKE '%', txt LIKE 'C:\\\\data%', txt LIKE '%!_%' ESCAPE '!', txt LIKE '日_語%', txt LIKE '%\\%' ESCAPE '!', txt LIKE 'straße _'
txt ILIKE 'ALPHA', txt ILIKE '%Å%', txt NOT ILIKE 'b%', txt LIKE ANY ('a%', '%a'), txt LIKE ALL ('a%', '%a'), txt NOT LIKE ANY ('a%', '%a'), qty LIKE '1%', dt LIKE '2024-%', txt LIKE concat('%', lower(grp), '%'), like(txt, 'a%'), txt LIKE NULL
txt LIKE 'a\\b'
txt RLIKE 'a', txt RLIKE '^[a-z]+$', txt RLIKE '\\d{4}', txt RLIKE '\d', txt REGEXP '(?i)^alpha$', txt NOT RLIKE '\\s', regexp_like(txt, '^\\w+$'), txt RLIKE '', txt RLIKE '\\bG', txt RLIKE '^\\p{L}+$', txt RLIKE '\\p{Upper}', txt RLIKE '(.)\\1', num_s RLIKE '^[+-]?\\d+(\\.\\d+)?$', txt RLIKE grp
'a\n' RLIKE 'a$', 'a\r\n' RLIKE 'a$', 'a\nb' RLIKE 'a.b', 'a\rb' RLIKE 'a.b', 'a\nb' RLIKE '(?s)a.b', 'a\nb' RLIKE '(?m)^b', 'É' RLIKE '(?i)é', 'É' RLIKE '(?iu)é', 'a+' RLIKE '^\\Qa+\\E$', 'aa' RLIKE '^a*+a', 'b' RLIKE '[a-c&&[^b]]', ']' RLIKE '[]]', '-' RLIKE '[\\w-.]', ':' RLIKE '[[:alpha:]]', 'z' RLIKE '[[:alpha:]]', 'B' RLIKE '(?i)[^b]'
regexp_replace(txt, '[^a-zA-Z0-9]', ''), regexp_replace(txt, '^\\s+|\\s+$', ''), regexp_replace(num_s, '^0+', ''), regexp_replace(tags, 'a*', '-'), regexp_replace(txt, '(?<=a).', '#'), regexp_replace(txt, '(\\w)(\\w)', '$2$1'), regexp_replace(txt, 'a', '\\$'), regexp_replace(txt, '\\\\', '\\\\\\\\'), regexp_replace(txt, '\\W', '_'), regexp_replace(txt, '[^\\x00-\\x7F]', '?')
regexp_replace(txt, '(?<first>\\w)(\\w)', '$2.$1'), regexp_replace(txt, '(a)', '$10'), regexp_replace(txt, '\\b', '|'), regexp_replace(txt, '.', '$0$0'), regexp_replace(txt, '(x)?a', '[$1]'), regexp_replace(num_s, '[$,]', ''), regexp_replace(txt, '\\p{Punct}', ''), regexp_replace(txt, '$', '!'), regexp_replace(txt, 'a', '\\1'), regexp_replace(txt, 'a.*?a', '')
regexp_replace(txt, 'a', '$')
regexp_extract(txt, '(\\w+) (\\w+)', 2), regexp_extract(txt, '\\d+', 0), regexp_extract(txt, '(x)?a', 1), regexp_extract_all(txt, '(\\d+)'), regexp_extract_all(tags, '\\w', 0), regexp_count(txt, 'a'), regexp_substr(txt, '[0-9]+'), regexp_instr(txt, 'a')
regexp_extract(txt, '\\w+')
txt RLIKE '('
split(tags, ','), split(tags, ',', 2), split(tags, '[,|]'), split(tags, '.'), split(tags, '\\s+'), split(txt, ''), split(tags, '|'), split(txt, '(?=a)'), split(tags, ',', 0), split(txt, '', 3), split(tags, ',', 1)
md5(txt), sha1(txt), sha2(txt, 256), sha2(grp, 512), sha2(grp, 224), sha2(grp, 1), crc32(txt), md5(concat_ws('|', id, amt, dbl, dt, ts, flag))
md5(qty)
hash(qty), hash(big), hash(txt), hash(dbl, flt), hash(amt), hash(CAST(amt AS DECIMAL(30,4))), hash(dt, ts, flag), hash(split(tags, ',')), hash(NULL), hash(*), hash(-dbl)
xxhash64(qty), xxhash64(big), xxhash64(txt), xxhash64(dbl, flt, amt), xxhash64(dt, ts, flag), xxhash64(repeat(txt, 9)), xxhash64(struct(qty, txt))
hex(txt), unhex(hex(txt)), unhex(num_s), base64(txt), base64(repeat('ab', 60)), CAST(unbase64(base64(txt)) AS STRING), encode(txt, 'utf-8'), decode(encode(txt, 'UTF-8'), 'UTF-8'), url_encode(txt), url_decode(url_encode(txt))
SELECT j, get_json_object(j, '$.a') a, get_json_object(j, '$.b.c') c, get_json_object(j, '$.d[1]') d, get_json_object(j, '$') w, get_json_object(j, "$['e f']") e, get_json_object(j, '$[0]') f, json_array_length(j) n, json_object_keys(j) k FROM VALUES ('{"a": "x\\ny", "b": {"c": 1.50}, "d": [1, {"z": null}], "e f": true}'), ('{"a": null, "d": [0, null]}'), ('{"a": 1e3, "b": 5}'), ('{"a": 12345678901234567890, "b": {"c": [ "é" ]}}'), ('[1, 2]'), ('junk'), (''), (NULL), ('{"a": 1'), ('"s"'), ('{"a": 0.1234567890123456789}') t(j)
to_json(struct(qty, dbl, flt, amt, txt, flag, dt, ts)), to_json(array(txt, NULL)), to_json(map('k', qty)), to_json(named_struct('a', array(struct(den))))
SELECT a, b FROM VALUES ('{"a": 1, "b": {"c": "x"}}'), ('{"b": "y"}'), ('no') t(j) LATERAL VIEW json_tuple(j, 'a', 'b') v AS a, b
!txt RLIKE '(?x) a'
!regexp_replace(txt, '(?<first>a)', '${first}')
character_length(txt), sha(txt), regexp(txt, 'a$'), to_varchar(dt, 'yyyy')
SELECT j, from_json(j, 'a INT, b STRUCT<c: DECIMAL(5,2), D STRING>, e ARRAY<DOUBLE>, t TIMESTAMP, d DATE, f BOOLEAN, m MAP<STRING, STRING>') AS v, from_json(j, 'struct<a:bigint>').a AS a FROM VALUES ('{"a": 1, "b": {"c": 1.505, "d": "x"}, "e": [1, 2.5, null], "t": "2024-01-31T10:00:00+02:00", "d": "2024-01-31", "f": true, "m": {"k": 5, "l": "s"}}'), ('{"a": null, "z": 1, "t": "2024-01-31 10:00:00.5"}'), ('{}'), ('junk'), (''), (' '), ('null'), (NULL) t(j)
from_json(to_json(split(tags, ',')), 'array<string>'), from_json('junk', 'array<int>'), from_json('{"a": {"b": 1}}', 'map<string, map<string, int>>')
