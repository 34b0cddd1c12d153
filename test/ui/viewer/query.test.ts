import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Query } from "../../../src/ui/viewer/query.ts";
import { seeded } from "../../support/random.ts";

const test = suite("the viewer's filters");
const TEXT = "where=mlx5_0/1 comm=a.out rq-psn=5\n  res_lqpn: 170\n  res_state: RTS\n  name: Nak Sequence Error";

const CASES = {
  "": true,
  "MLX5 rts": true,
  "mlx5 rxe": false,
  "lqpn=170": true,
  "res_lqpn=170": true,
  "lqpn=17": false,
  "qpn=170": false,
  "rq_psn=5": true,
  "state=err,rts": true,
  "state!=RTS": false,
  "state!=ERR": true,
  "errno!=0": false,
  "-errno=0": true,
  "-mlx5": false,
  "comm=a.out": true,
  "comm=a.ou.": false,
  '"sequence error"': true,
  '"error sequence"': false,
  'name="nak sequence error"': true,
  '"nak seq': true,
};

for (const [filter, isMatch] of Object.entries(CASES)) {
  test(`${filter} ${isMatch ? "matches" : "does not match"}`, () =>
    assert.is(new Query(filter).matches(TEXT), isMatch));
}

test("takes any punctuation literally", () => {
  const random = seeded(1);
  for (let round = 0; round < 500; round++) {
    const word = `x${Array.from({ length: 6 }, () => random.pick([..."\\^$.*+?()[]{}|/-!a"])).join("")}`;
    assert.ok(new Query(`${word} key=${word}`).matches(`key=${word}`), word);
  }
});

test.run();
