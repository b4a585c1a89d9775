export type EventListener<Event> = (event: Event) => unknown;

/** Calls listeners synchronously. One that throws or rejects never disturbs the handoff or the other listeners. */
export class TypedEventEmitter<Events> {
  /** Each listener, and whether it is for one event only. */
  readonly #listeners: { [Name in keyof Events]?: Map<EventListener<Events[Name]>, boolean> } = {};

  on<Name extends keyof Events>(name: Name, listener: EventListener<Events[Name]>): this {
    this.#of(name).set(listener, false);
    return this;
  }

  once<Name extends keyof Events>(name: Name, listener: EventListener<Events[Name]>): this {
    this.#of(name).set(listener, true);
    return this;
  }

  off<Name extends keyof Events>(name: Name, listener: EventListener<Events[Name]>): this {
    this.#of(name).delete(listener);
    return this;
  }

  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    for (const [listener, once] of [...this.#of(name)]) {
      if (once) this.off(name, listener);
      new Promise((resolve) => resolve(listener(event))).catch(() => {});
    }
  }

  #of<Name extends keyof Events>(name: Name): Map<EventListener<Events[Name]>, boolean> {
    this.#listeners[name] ??= new Map();
    return this.#listeners[name];
  }
}
