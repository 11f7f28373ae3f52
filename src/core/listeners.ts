/** Those who listen to one kind of event. One that joins or leaves during an event changes only later ones. */
export class Listeners<T> {
  #all: readonly ((event: T) => void)[] = [];

  /** Returns the function that unsubscribes. */
  add(listener: (event: T) => void): () => void {
    this.#all = [...this.#all, listener];
    return () => {
      this.#all = this.#all.filter((other) => other !== listener);
    };
  }

  tell(event: T): void {
    for (const listener of this.#all) listener(event);
  }
}
