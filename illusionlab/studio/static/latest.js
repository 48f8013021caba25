// Keeps an answer in step with a question that changes faster than it is answered.

// One request is out at a time, so answers come in order and none queue up. `settle` is told
// whether its answer is to the newest question.
export function latest(ask, settle) {
  let pending = null;
  let changed = false;

  async function send() {
    const mine = (pending = new AbortController());
    changed = false;
    const outcome = await ask(mine.signal).then((answer) => ({ answer }), (error) => ({ error }));
    if (mine !== pending) return;
    const newest = !changed;
    pending = null;
    if (changed) send();
    settle(outcome, newest);
  }

  return {
    update() {
      if (pending) changed = true;
      else send();
    },
    // For a new subject, of which the answer on its way says nothing.
    restart() {
      pending?.abort();
      send();
    },
  };
}
