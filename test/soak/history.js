const RECENT_ROUNDS = 8;

/** What happened to each item, so that a problem can be told with its story. */
export class History {
  round = 0;
  #events = [];

  /** The subject is the UUID of a thread or space, or a name such as `memories`. Without one, it concerns all. */
  note(subject, text) {
    this.#events.push({ round: this.round, subject, text });
  }

  /** For each subject, its problems, then all of its events among the general ones of the last rounds. */
  explain(problems) {
    return [...new Set(problems.map(({ subject }) => subject))].map((subject) => {
      const own = problems.filter((problem) => problem.subject === subject);
      const events = this.#events.filter((event) =>
        event.subject ? event.subject === subject : event.round > this.round - RECENT_ROUNDS,
      );
      return [
        ...own.map(({ text }) => `Round ${this.round}: ${subject ? `${subject}: ` : ''}${text}`),
        ...events.map(({ round, text }) => `  round ${round}: ${text}`),
      ].join('\n');
    });
  }
}
