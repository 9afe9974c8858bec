"""Ways to call each aggregate function, and arguments of every type to call them with."""

import re

NUMBERS = ["UInt8", "Int16", "UInt32", "Int64", "Int128", "UInt256", "Float32", "Float64", "BFloat16", "Bool"]
JSON = """concat('{"b":1,"q":3,"a":[{"x":1}],"y":"', toString(number), '"}')"""
NEVER_NULL = [
    "number",
    *(f"CAST(number % 100 AS {name})" for name in NUMBERS),
    "toDecimal32(number, 2)",
    "toDecimal64(number, 2)",
    "toDecimal128(number, 2)",
    "toDecimal256(number, 2)",
    "toDate(number)",
    "toDate32(number)",
    "toDateTime(number)",
    "toDateTime64(number, 3)",
    "CAST(number AS Time)",
    "CAST(number AS Time64(3))",
    "toIntervalDay(number)",
    "CAST(number % 2 AS Enum8('a' = 0, 'b' = 1))",
    "CAST(number % 2 AS Enum16('a' = 0, 'b' = 1))",
    "toIPv4(number)",
    "toIPv6(toIPv4(number))",
    "reinterpretAsUUID(toString(number))",
    "toString(number)",
    "toFixedString(toString(number), 6)",
    "toLowCardinality(toString(number))",
    "toLowCardinality(toFixedString(toString(number), 6))",
    "CAST(number AS SimpleAggregateFunction(sum, UInt64))",
    "range(number % 3)",
    "[toString(number)]",
    "(number, toString(number))",
    "map(toString(number), number)",
    "CAST((number, 1) AS Point)",
    "CAST([1, number] AS QBit(Float32, 2))",
    "CAST(number AS Variant(UInt64, String))",
    "CAST(number AS Dynamic)",
    f"CAST({JSON} AS JSON(z UInt8, y String, k Array(UInt8), q Int8))",
    f"[CAST({JSON} AS JSON(z UInt8, y String, k Array(UInt8), q Int8))]",
    "initializeAggregation('sumState', number)",
    "[(1, initializeAggregation('uniqState', number))]",
]
NULLABLE = [
    f"if(number % 3 = 0, NULL, {argument})"
    for argument in [
        "toUInt8(number)",
        "toUInt32(number)",
        "toFloat64(number)",
        "toDecimal32(number, 2)",
        "toDateTime64(number, 3)",
        "toIPv6(toIPv4(number))",
        "toString(number)",
        "toFixedString(toString(number), 6)",
        "tuple(number)",
        "([number % 5], [toUInt8(number)])",
        f"CAST({JSON} AS JSON)",
    ]
]
ARGUMENTS = [*NEVER_NULL, *NULLABLE, "toLowCardinality(nullIf(toString(number), '0'))"]

GRID = "(0, 300, 100, 150)"
SAMPLES = [
    "(toDateTime(number), {})",
    "({}, toFloat32(number))",
    "([toUInt32(number)], [{}])",
    "([({}, 1.5)])",
]
QUANTILES = {
    "({})": "_ BFloat16 Exact ExactExclusive ExactHigh ExactInclusive ExactLow TDigest Timing",
    "({}, number % 5 + 1)": """BFloat16Weighted Deterministic ExactWeighted
        ExactWeightedInterpolated InterpolatedWeighted TDigestWeighted TimingWeighted""",
}

# Parameters and arguments, and the functions that take them. Each {} is the argument that varies.
_SIGNATURES = [
    (
        ["({})"],
        """any anyHeavy anyLast anyLast_respect_nulls any_respect_nulls avg count deltaSum
        distinctDynamicTypes distinctJSONPaths distinctJSONPathsAndTypes entropy
        estimateCompressionRatio gini groupArray groupArrayMovingAvg groupArrayMovingSum groupBitAnd
        groupBitOr groupBitXor groupBitmap groupConcat groupUniqArray kurtPop kurtSamp max min nothing
        nothingNull nothingUInt64 singleValueOrNull skewPop skewSamp stddevPop stddevPopStable
        stddevSamp stddevSampStable sum sumCount sumKahan sumWithOverflow topK uniq uniqCombined
        uniqCombined64 uniqExact uniqHLL12 uniqUpTo varPop varPopStable varSamp varSampStable""",
    ),
    (
        ["(3)({})"],
        """approx_top_k groupArray groupArrayLast groupArrayMovingSum groupArraySorted groupUniqArray
        histogram topK uniqUpTo""",
    ),
    (["(3, 1)({})"], "groupArraySample"),
    (["(0.)({})"], "aggThrow"),
    (["(12)({})", "(20)({})"], "uniqCombined uniqCombined64"),
    (["(',', 3)({})"], "groupConcat"),
    (["(3, 3, 'counts')({})"], "topK"),
    (["('CSV')({})", "('CSV')({}, number)"], "groupFormat"),
    (["({}, number)"], "entropy uniq uniqCombined uniqCombined64 uniqExact uniqHLL12 uniqUpTo"),
    (
        ["({}, number)", "(number, {})", "({}, {})"],
        """argAndMax argAndMin argMax argMin avgWeighted boundingRatio contingency corr corrMatrix
        corrStable covarPop covarPopMatrix covarPopStable covarSamp covarSampMatrix covarSampStable
        cramersV cramersVBiasCorrected deltaSumTimestamp intervalLengthSum maxIntersections
        maxIntersectionsPosition rankCorr regr_avgx regr_avgy regr_count regr_intercept regr_r2
        regr_slope regr_sxx regr_sxy regr_syy simpleLinearRegression theilsU""",
    ),
    (["({}, number, 1)"], "corrMatrix covarPopMatrix covarSampMatrix"),
    (["({}, CAST({} + 1, toTypeName({})))"], "intervalLengthSum"),
    (["(3)({}, number)"], "approx_top_sum topKWeighted"),
    (
        ["(3)({}, number)", "(3)(number, {})"],
        "exponentialMovingAverage largestTriangleThreeBuckets sparkbar",
    ),
    (
        ["({}, number % 2)"],
        "analysisOfVariance groupArrayInsertAt kolmogorovSmirnovTest mannWhitneyUTest "
        "studentTTest welchTTest",
    ),
    (["({}, 2)"], "studentTTestOneSample"),
    (["(1., 1., 0.9)({}, number % 2)"], "meanZTest"),
    (["({}, number % 2 = 0)", "({}, 1, number % 2 = 0)"], "categoricalInformationValue retention"),
    (["([{}, {}])"], "groupArrayIntersect"),
    (["(bitmapBuild([{}]))"], "groupBitmapAnd groupBitmapOr groupBitmapXor"),
    (
        ["(toUInt32(number), {})", "({}, 1.5)", "('BSI', 16, 4)(toUInt8(number), {})"],
        "groupNumericIndexedVector",
    ),
    (["(2)([{}, 1])"], "hierarchicalKMeans"),
    ([f"(CAST({JSON} AS JSON), {{}})", "({}, number)"], "mergedJSONPatch"),
    (
        [
            "('a')(CAST((number, 2) AS Point)::Geometry, CAST(tuple(number), 'Tuple(a UInt8)'))",
            "('a')(CAST(({}, 2) AS Point)::Geometry)",
        ],
        "MVTEncode",
    ),
    (
        ["([number % 5], [{}])", "([{}], [toUInt8(number)])", "(([number % 5], [{}]))", "({})"],
        "maxMappedArrays minMappedArrays sumMapWithOverflow sumMappedArrays",
    ),
    (["([number % 5], [{}], [1])"], "sumMapWithOverflow sumMappedArrays"),
    (["([1, 2])([number % 5], [{}])"], "sumMapFiltered sumMapFilteredWithOverflow"),
    (["('(?1)(?2)')({}, number % 2 = 0, number % 3 = 0)"], "sequenceCount sequenceMatch sequenceMatchEvents"),
    (
        [
            "('forward', 'head')({}, toString(number), 1, number % 2 = 0)",
            "('forward', 'head')(toUInt32(number), {}, 1)",
        ],
        "sequenceNextNode",
    ),
    (
        [f"({mode})({{}}, number % 2 = 0, number % 3 = 0)" for mode in ("10", "10, 'strict_once'")],
        "windowFunnel",
    ),
    (
        [
            "({}, 1, 2)",
            *(f"(0.1, 0, 5, '{method}')(1, {{}})" for method in ("SGD", "Momentum", "Nesterov", "Adam")),
        ],
        "stochasticLinearRegression stochasticLogisticRegression",
    ),
    *(
        ([f"(0.5){call}"], re.sub(r"(\w+)", r"quantile\1", names).replace("_", ""))
        for call, names in QUANTILES.items()
    ),
    *(
        ([f"(0.1, 0.9){call}"], re.sub(r"(\w+)", r"quantiles\1", names).replace("_", ""))
        for call, names in QUANTILES.items()
    ),
    (["(0.01, 0.5)({})", "(0.01, 0.5)({} - 50)"], "quantileDD quantilesDD"),
    (["(0.5)(number * 7, {})"], "quantileTimingWeighted"),
    (["(100, 0.5)({})"], "quantileGK quantilesGK"),
    (
        ["(0.5)({}, number)", "(0.5)(number / 2, {})"],
        "quantilePrometheusHistogram quantilesPrometheusHistogram",
    ),
    (SAMPLES, "timeSeriesGroupArray timeSeriesLastTwoSamples"),
    (
        [GRID + call for call in SAMPLES],
        re.sub(
            r"(\w+)",
            r"timeSeries\1ToGrid",
            """Avg Changes Count Delta Deriv First Increase InstantDelta InstantRate Last
            LinearRegression Mad Max Min Present Rate Resets Stddev Stdvar Sum TimestampOfFirst
            TimestampOfLast TimestampOfMax TimestampOfMin""",
        )
        + " timeSeriesResampleToGridWithStaleness",
    ),
    ([f"(0, 300, 100, 150, 10){call}" for call in SAMPLES], "timeSeriesPredictLinearToGrid"),
    ([f"{GRID}{call[:-1]}, 0.5)" for call in SAMPLES], "timeSeriesQuantileToGrid"),
    (["(2, number, [{}, 1])", "(2, number, [1.5, NULL, {}])"], "timeSeriesBottomKMasks timeSeriesTopKMasks"),
    (["(2, number, number, [{}, 1])", "(2, number, number, [1.5, NULL, {}])"], "timeSeriesLimitKMasks"),
]

CALLS = {}
for signatures, names in _SIGNATURES:
    for name in names.split():
        CALLS.setdefault(name, []).extend(signatures)

# The server cannot write a state of these: flameGraph, and those that work only in a window.
_STATELESS = """flameGraph cume_dist denseRank exponentialTimeDecayedAvg exponentialTimeDecayedCount
    exponentialTimeDecayedMax exponentialTimeDecayedSum lag lagInFrame lead leadInFrame nonNegativeDerivative
    nth_value ntile percentRank rank row_number"""
STATELESS = _STATELESS.split()

SETTINGS = {
    "allow_experimental_nullable_tuple_type": 1,
    "allow_experimental_funnel_functions": 1,
    "allow_experimental_time_series_aggregate_functions": 1,
    "allow_suspicious_low_cardinality_types": 1,
    "max_threads": 1,
}
