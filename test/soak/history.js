/** What happened to each thread and space, so that a problem can be told with its story. */
export class History {
  round = 0;
  #events = [];

  /** The subject is the UUID of a thread or space. Without one, the event concerns them all. */
  note(subject, text) {
    this.#events.push({ round: this.round, subject, text });
  }

  /** All of the subject's events, and the general ones of the last rounds. */
  explain({ subject, text }) {
    const events = this.#events.filter((event) =>
      event.subject ? event.subject === subject : event.round > this.round - 8,
    );
    const lines = events.map((event) => `  round ${event.round}: ${event.text}`);
    return [`Round ${this.round}: ${subject ? `${subject}: ` : ''}${text}`, ...lines].join('\n');
  }
}
