-- Random values of random types, the same for each {seed}. The server cannot draw the last ones by itself.
SELECT
    *,
    [(tuple(*).1)::Dynamic, (tuple(*).2)::Dynamic, (tuple(*).3)::Dynamic, NULL][rowNumberInAllBlocks() % 4 + 1] AS dynamic,
    [1::Int8::Dynamic, 1::UInt64::Dynamic, 1::Float32::Dynamic, '1'::Dynamic, array(1)::Dynamic, NULL]
        [(cityHash64({seed:UInt64}, rowNumberInAllBlocks()) AS hash) % 6 + 1]
        ::Variant(Int8, UInt64, Float32, String, Array(UInt8)) AS variant,
    format('{{"a":{}.0,"b":{{"c":[{}e20,null]}},"t":"2024-06-01 12:00:00.{}"}}', hash % 9, hash % 7, hash % 999999937)
        ::JSON(t DateTime64(9, 'Asia/Tokyo')) AS json,
    toTime64(toDecimal64(toInt64(hash % 7199998000) - 3599999000, 3) / 1000, 3) AS time,
    if(hash % 2, [[(0, hash % 9), (1, 1)]]::Polygon::Geometry, [[(2, hash % 9)]]::MultiLineString::Geometry) AS geometry
FROM generateRandom(generateRandomStructure(8, {seed:UInt64}), {seed:UInt64}, 12, 3)
LIMIT 20
SETTINGS allow_suspicious_variant_types = 1
