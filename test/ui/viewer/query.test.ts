import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Query } from "../../../src/ui/viewer/query.ts";
import { seeded } from "../../support/random.ts";

const test = suite("the viewer's filters");

function entry(members, ...entries) {
  const fields = Object.entries(members).map(([key, value]) => ({ key, values: [value].flat(), text: `${value}` }));
  return { fields, entries };
}

function checkCases(subject, root, cases) {
  for (const [filter, isMatch] of Object.entries(cases)) {
    test(`${filter} ${isMatch ? "matches" : "does not match"} ${subject}`, () =>
      assert.is(new Query(filter).match(root) !== undefined, isMatch));
  }
}

const ROW = entry({
  where: "mlx5_0/1",
  comm: "a.out",
  "rq-psn": 5,
  "sq-psn": 6,
  res_lqpn: 170,
  res_path_mig_state: "MIGRATED",
  res_state: "RTS",
  name: "Nak Sequence Error",
  status: "0x0",
  guid: 2n ** 63n + 1n,
  rate: 2.5,
  qps: [{ from: 17, to: 19 }, 21],
  pair: "a,b",
  gid: "fe80::1",
  unknown: [],
});

checkCases("a row", ROW, {
  "": true,
  "MLX5 rts": true,
  "mlx5 rxe": false,
  "lqpn=170": true,
  "lqpn=0xAA": true,
  "res_lqpn=170": true,
  "lqpn=17": false,
  "qpn=170": false,
  "rq_psn=5": true,
  "psn=5": true,
  "psn!=5": true,
  "psn!=5,6": false,
  "state=err,rts": true,
  "state!=RTS": false,
  "state=MIGRATED": false,
  "mig-state=MIGRATED": true,
  "state!=ERR": true,
  "state!=ERR,RTS": false,
  "status=0": true,
  "status!=0": false,
  "guid=9223372036854775809": true,
  "guid=9223372036854775808": false,
  "rate=2.50": true,
  "qps=18": true,
  "qps=20": false,
  "qps!=18": false,
  "qps!=20": true,
  "qps=20-21": true,
  "lqpn=100-169": false,
  "gid=fe80:0::1": true,
  "pair=a,b": true,
  'comm="a.out,b"': false,
  'comm="a.out","b c"': true,
  "errno!=0": false,
  "unknown!=0": false,
  "lqpn=": true,
  "unknown=": false,
  "-errno=0": true,
  "-mlx5": false,
  "comm=a.out": true,
  "comm=a.ou.": false,
  '"sequence error"': true,
  '"error sequence"': false,
  'name="nak sequence error"': true,
  '"nak seq': true,
});

const DUMP = entry(
  { dev: "rxe0" },
  entry({ lqpn: 17, state: "RTS" }),
  entry({ lqpn: 18, state: "ERR" }),
  entry({ lqpn: 19, state: "RTS" }),
  entry({ lqpn: 20, mig_state: "ARMED" }),
);

checkCases("a message", DUMP, {
  "lqpn=17 state=ERR": false,
  "17 ERR": false,
  "rxe0 lqpn=18 state=ERR": true,
  "lqpn=20 state!=RTS": false,
  "-lqpn=17": false,
  "rxe0 -lqpn=17": false,
  "lqpn=18 -state=RTS": true,
  "lqpn=17 -state=RTS": false,
  "lqpn=18 -rxe0": false,
});

test("gives the fields of the entry that matches first", () => {
  const [state, lqpn, device] = new Query("rxe0 state=RTS lqpn=19").match(DUMP);
  assert.is(state, DUMP.entries[2].fields[1]);
  assert.is(lqpn, DUMP.entries[2].fields[0]);
  assert.is(device, DUMP.fields[0]);
});

test("does not fall back on a longer key in a row that lacks the column", () => {
  const row = entry({ "path-mig-state": "ARMED" });
  assert.ok(new Query("state!=RTS", ["path-mig-state"]).match(row));
  assert.not(new Query("state!=RTS", ["path-mig-state", "state"]).match(row));
});

test("takes any punctuation literally", () => {
  const random = seeded(1);
  for (let round = 0; round < 500; round++) {
    const word = `x${Array.from({ length: 6 }, () => random.pick([..."\\^$.*+?()[]{}|/-!a"])).join("")}`;
    assert.ok(new Query(`${word} key=${word}`).match(entry({ key: word })), word);
  }
});

test.run();
