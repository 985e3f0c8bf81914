// The page: it moves the studio from place to place in the user's document.

import controls from "../studio/controls.css";
import { MOST_BYTES, type EditorDocument } from "../studio/document.js";
import { adopt } from "../studio/dom.js";
import { blobOf, refer } from "../studio/files.js";
import type { Entry, Picture, Place } from "../studio/state.js";
import { put, Studio } from "../studio/studio.js";
import { acceptDrops, filesIn, picker, save } from "../studio/transfer.js";
import { onTravel, placeInAddress, settingsInAddress, writeAddress } from "./address.js";
import { isSingleFile, own, readCatalog, siteFile, unlisted, type Offering } from "./catalog.js";
import { Chooser, type Choice } from "./choice.js";
import { folderOf, snippetOf } from "./embedding.js";
import { openDocument } from "./keeping.js";
import { showNavigation, tasksAt, titleOf } from "./navigation.js";
import { canWorkOffline, keep, megabytes, missing, startKeeping, worksOffline } from "./offline.js";
import { part } from "./parts.js";

const exampleFile = (name: string | undefined): string | undefined => name && siteFile(`examples/${name}.png`);

class Page {
  readonly #studio: Studio;
  readonly #models = new Map<string, Offering>();
  readonly #chooser: Chooser;
  #choice: Choice | undefined;
  #ownModel = "";

  constructor(private readonly work: EditorDocument) {
    this.#chooser = new Chooser(work, this.#models);
    const workshop = { place: this.#place.bind(this), destinations: this.#destinations.bind(this) };
    this.#studio = new Studio(document, work, () => undefined, true, workshop);
    part("studio").replaceChildren(this.#studio.element);
    work.listeners.add(this.#describe.bind(this, false));
    this.#listen();
    this.#studio.attempt("", this.#start());
  }

  async #start(): Promise<void> {
    this.#studio.runner.ready = startKeeping(() => void this.#stateDownloads());
    const [place, settings] = [placeInAddress() ?? this.work.state.place, settingsInAddress()];
    for (const [name, offering] of await readCatalog()) this.#models.set(name, offering);
    try {
      const folder = [...this.work.state.folder].map(([path, file]) => new File([blobOf(file)], path));
      if (folder.length > 0) this.#offerOwn(await own(folder));
      if (place.model !== undefined && !this.#models.has(place.model))
        this.#models.set(place.model, await unlisted(place.model));
    } finally {
      await this.#go(place, false);
      this.#studio.settings = settings;
    }
    if (place.task && place.task !== this.work.state.place.task)
      this.#studio.status.say(`There is no task "${place.task}" here.`);
  }

  #listen(): void {
    const { attempt, status } = this.#studio;
    const useFolder = (files: File[] | Promise<File[]>): void => {
      attempt("Loading the model…", Promise.resolve(files).then(this.#useFolder.bind(this)));
    };
    onTravel((place) => {
      attempt("", this.#go(place, false));
    });
    part("folder").append(picker("Use your own model folder…", useFolder, { webkitdirectory: true, name: "folder" }));
    part("offline").onclick = () => {
      attempt(
        "Downloading…",
        keep([...this.#models.values()]).finally(() => void this.#stateDownloads()),
      );
    };
    part("embed").hidden = part("how").hidden = isSingleFile;
    part("copy").onclick = () => {
      const copying = async (): Promise<void> => {
        await navigator.clipboard.writeText((part("snippet") as HTMLTextAreaElement).value);
        status.say("The snippet is copied.");
      };
      attempt("", copying());
    };
    part("download").onclick = () => {
      if (this.#choice)
        attempt(
          "Packing the folder…",
          folderOf(this.#choice).then((zip) => {
            save(zip, zip.name);
          }),
        );
    };
    onbeforeunload = (event) => {
      if (this.#studio.runner.isBusy) event.preventDefault();
    };
    document.onpaste = ({ clipboardData }) => {
      if (clipboardData?.files.length) this.#studio.open([...clipboardData.files]);
    };
    acceptDrops(document.body, ({ items, files }) => {
      const entry = items[0]?.webkitGetAsEntry();
      if (entry?.isDirectory) useFolder(filesIn(entry));
      else if ([...files].some(({ name }) => name === "model.json")) useFolder([...files]);
      else this.#studio.open([...files]);
    });
  }

  async #go(wanted: Place, isStep = true): Promise<void> {
    const place = this.#chooser.settle(wanted);
    const choice = this.#chooser.choose(place);
    const { setup, offering, example } = choice;
    const given = {
      src: exampleFile(example?.src),
      mask: exampleFile(example?.mask),
      plainMask: true,
      alt: example?.alt,
    };
    if (!(await this.#studio.show(setup, given))) return;
    this.#choice = undefined; // The address changes only once.
    this.work.moveTo(place);
    this.#chooser.lastExamples.set(place.task, place.example);
    this.#choice = choice;
    this.#describe(isStep);
    showNavigation(place, choice, this.#chooser, (to) => {
      this.#studio.attempt("", this.#go(to));
    });
    part("credit").textContent = `Model ${offering.outline.name}. ${offering.outline.credit}`;
    void this.#stateDownloads();
  }

  #describe(isStep: boolean): void {
    if (!this.#choice || this.#choice.setup !== this.#studio.setup) return;
    writeAddress(this.work.state.place, this.#choice.setup.settings, isStep);
    (part("snippet") as HTMLTextAreaElement).value = snippetOf(this.#choice);
  }

  /** A picture that is opened where none is taken goes to be mended. */
  #place(pictures: Picture[]): Promise<void> {
    const { input, paint } = this.#choice?.setup.task ?? {};
    return this.#takeOn(pictures, (input ?? paint) ? this.work.state.place.task : "inpaint");
  }

  #takeOn(pictures: Picture[], task: string): Promise<void> {
    const place = { task, model: this.work.state.place.model };
    put(this.#chooser.choose(place, true).setup, pictures);
    return this.#go(place);
  }

  #destinations({ picture }: Entry): [string, () => void][] {
    const { model } = this.work.state.place;
    const takesPictures = (task: string): boolean =>
      ["restored", "reference"].includes(this.#chooser.choose({ task, model }, true).setup.task.input ?? "");
    return tasksAt(this.work.state.place, this.#chooser)
      .filter(takesPictures)
      .map((task) => [
        titleOf(task),
        () => {
          this.#studio.attempt("", this.#takeOn([picture], task));
        },
      ]);
  }

  #offerOwn(offering: Offering): void {
    this.#models.get(this.#ownModel)?.lease.release();
    this.#models.delete(this.#ownModel);
    this.#models.set((this.#ownModel = offering.outline.name), offering);
  }

  async #useFolder(picked: File[]): Promise<void> {
    const offering = await own(picked);
    this.#offerOwn(offering);
    this.work.setFolder(new Map());
    await this.#go({ model: offering.outline.name, task: offering.outline.solves ? "solve" : "generate" });
    const files = await offering.contents();
    const fits = files.reduce((sum, { size }) => sum + size, 0) < MOST_BYTES / 2;
    if (fits) this.work.setFolder(new Map(files.map((file) => [file.name, refer(file)])));
    else this.#studio.status.say("This model is too large to store, so after a reload you must choose it again.");
  }

  async #stateDownloads(): Promise<void> {
    const [choice, all] = [this.#choice, [...this.#models.values()]];
    if (!choice) return;
    const [needed, rest, isKept] = await Promise.all([
      missing([choice.offering], choice.setup.taskName),
      missing(all),
      worksOffline(all),
    ]);
    if (choice !== this.#choice) return;
    this.#studio.caution.textContent = needed.length > 0 ? `The first run downloads ${megabytes(needed)}.` : "";
    const isKnown = all.every((offering) => offering.downloads());
    const offer = `Keep everything for offline use${isKnown ? ` (${megabytes(rest)})` : ""}`;
    const textContent = isKept ? "Everything works offline" : offer;
    Object.assign(part("offline"), { hidden: !canWorkOffline, textContent, disabled: isKept });
  }
}

adopt(document, controls);
void openDocument(part("stored"), part("forget")).then((work) => new Page(work));
