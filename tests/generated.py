"""Seeded tables of awkward types, names and values."""

import random

import sqltree

DEEP = {"prune": None, "min_samples_leaf": 3}
# Every method and missing-value policy. Without a target it is a clustering.
SETTINGS = [
    {"target": "y", **DEEP},
    {"target": "y", "prune": None, "min_samples_leaf": 1, "method": sqltree.Quest(guards=False)},
    {"target": "y", "prune": sqltree.CostComplexity(holdout=0.3), "priors": "equal"},
    *(
        {"target": "y", **DEEP, "method": m, "missing": p}
        for m in ("quest", "cart")
        for p in ("surrogate", "impute", "drop")
    ),
    {"target": "y", **DEEP, "method": "cart"},
    {"target": "y", "method": "cart", "missing": "surrogate", "prune": "rep"},
    {"target": "y", "method": "cart", "max_bins": 5, "prune": "ebp"},
    {"target": "amount", **DEEP},
    {"target": "amount", "missing": "surrogate", "prune": sqltree.CostComplexity(holdout=0.3)},
    {"target": "amount", "method": sqltree.Cart(leaves="linear"), "prune": None, "min_samples_leaf": 30},
    {"target": "amount", "method": "chaid"},
    {"target": "y", "method": "c45"},
    {"target": "y", "method": "c45", "prune": None},
    *({"target": "y", **DEEP, "method": m, "missing": p} for m in ("c45", "id3") for p in ("impute", "drop")),
    {"target": "y", "method": "id3"},
    {"target": "y", "method": "id3", "prune": "rep"},
    *({"target": "y", "method": sqltree.Chaid(alpha=1), "missing": p} for p in ("learn", "impute", "drop")),
    {},
]

NAMES = [
    "group",
    "my k",
    'a"b',
    "partition_id",
    "x0",
    "w",
    "é😀",
    "{{ x }}",
    "a`b",
    "--",
    "it's",
    "held_out",
    "${x}",
    "1",
]
TEXTS = [
    "O'Hare",
    "a\\b",
    "${x}",
    "{{ 1 }}",
    "",
    " ",
    "a",
    "A",
    "a ",
    "á",
    "😀",
    "😁",
    "NULL",
    "x\ny",
    "%s",
    "?",
]


def _floats(rng):
    offset, spread = rng.choice([(0, 1), (1e9, 1e-3), (0, 1e300), (0, 1e-300), (-5, 100)])
    return [repr(offset + spread * rng.gauss(0, 1)) for _ in range(rng.choice([3, 40]))] + [
        "nan",
        "inf",
        "-inf",
    ]


def _integers(rng):
    start, step = rng.choice([(0, 1), (-50, 7), (2**53, 1), (2**63 - 40, 1), (-(2**63), 2**59)])
    return [str(start + step * i) for i in range(30)]


def _moments(digits, zone=""):
    def values(rng):
        days = [f"{rng.choice([1960, 2024, 2040])}-03-{rng.randint(1, 28):02}" for _ in range(3)]
        fractions = [f"{rng.randrange(10**digits):0{digits}}" for _ in range(8)]
        return [
            f"{day} 0{rng.randint(0, 9)}:30:15.{fraction}{zone}" for day in days for fraction in fractions
        ]

    return values


VALUES_BY_TYPE = {
    "DOUBLE": _floats,
    "FLOAT": lambda rng: [f"{i / 10}" for i in range(20)] + ["nan"],
    "BIGINT": _integers,
    "TINYINT": lambda rng: [str(i) for i in (-128, -1, 0, 1, 5, 127)],
    "UBIGINT": lambda rng: [str(2**64 - 1 - i) for i in range(9)],
    "DECIMAL(9,2)": lambda rng: [f"{rng.uniform(-3, 3):.2f}" for _ in range(30)],
    "DECIMAL(38,10)": lambda rng: [f"{10**27}.{i:010}" for i in range(20)],
    "DATE": lambda rng: [f"{rng.choice([1960, 2024])}-{m:02}-01" for m in range(1, 13)],
    "TIME": lambda rng: [f"{rng.randrange(24):02}:00:0{i}.25" for i in range(10)],
    "TIMESTAMP": _moments(6),
    "TIMESTAMP_S": _moments(1),
    "TIMESTAMP_NS": _moments(9),
    "TIMESTAMPTZ": _moments(6, "+02:00"),
    "BOOLEAN": lambda rng: ["true", "false"],
    "VARCHAR": lambda rng: rng.sample(TEXTS, rng.choice([2, 5, 16])),
    "VARCHAR COLLATE NOCASE": lambda rng: ["a", "A", "b", "B"],
    "ENUM('low', 'it''s', 'high')": lambda rng: ["low", "it's", "high"],
    "UUID": lambda rng: [f"00000000-0000-4000-8000-00000000000{i}" for i in "12af"],
}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def create_tables(con, seed, types=tuple(VALUES_BY_TYPE), n_rows=300, names=NAMES, chosen=None):
    """Make `training`, and `scoring` with NULLs and values that training may lack. The target is y."""
    rng = random.Random(seed)
    chosen = chosen or [types[seed % len(types)], *rng.sample(types, 3)]
    pools = [VALUES_BY_TYPE[type_](rng) for type_ in chosen]
    columns = [f"{quoted(name)} {type_}" for name, type_ in zip(rng.sample(names, 4), chosen, strict=True)]
    labels = rng.sample(TEXTS, rng.choice([2, 3, 5]))
    null_shares = [rng.choice([0, 0, 0.15]) for _ in pools]
    for table, held_back, shares in [("training", 1, null_shares), ("scoring", 0, [0.1] * 4)]:
        rows = []
        for _ in range(n_rows):
            picks = [rng.randrange(held_back * (len(pool) > 2), len(pool)) for pool in pools]
            score = sum(pick / len(pool) for pick, pool in zip(picks, pools, strict=True)) + rng.gauss(0, 0.2)
            row = [
                None if rng.random() < s else pool[p] for p, pool, s in zip(picks, pools, shares, strict=True)
            ]
            rows.append([*row, labels[int(score * 2) % len(labels)], score])
        con.execute(f"CREATE OR REPLACE TABLE {table} ({', '.join(columns)}, y VARCHAR, amount DOUBLE)")
        con.execute(
            f"INSERT INTO {table} SELECT {', '.join(['unnest(?)'] * 6)}",
            list(map(list, zip(*rows, strict=True))),
        )


def fit_generated(con, seed, source="training", **options):
    settings = {"max_depth": 6, "con": con} | SETTINGS[seed % len(SETTINGS)] | options
    if "target" not in settings:
        return sqltree.cluster(source, exclude=["y", "amount"], **settings)
    return sqltree.fit(source, exclude={"y": "amount", "amount": "y"}[settings["target"]], **settings)
