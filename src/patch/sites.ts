/** This module rewrites a model at the sites of one blocker. Each site is proved with its own types and settings. */
import pLimit from "p-limit";
import { placeAround, type Pattern } from "../find/blockers/pattern.ts";
import { isolateWithShapes } from "../mlir-edit/edits/isolate.ts";
import { withSmallResourcesInline } from "../mlir-edit/edits/resources.ts";
import { changeSignature } from "../mlir-edit/edits/signature.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../mlir-edit/ir/ir.ts";
import { isConstant } from "../mlir-edit/ir/traits.ts";
import { isTensor } from "../mlir-edit/ir/types.ts";
import { childrenOf, inputsOf, replaceOps } from "../mlir-edit/ir/walk.ts";
import { entryIn } from "../oracle/data/entry.ts";
import type { Prover } from "../rewrite/prover.ts";
import { subjectOf } from "../rewrite/reproducer.ts";
import { CureSearch, withSteps, type Cure, type Subject } from "../rewrite/search.ts";
import type { ModelInputs } from "./model-inputs.ts";

/** A cure, with the small program on which it was found. */
export interface Cured {
  readonly subject: Subject;
  readonly cure: Cure;
}

export interface SiteConfig {
  readonly prover: Prover;
  readonly pattern: Pattern;
  readonly failure: Pick<Subject, "wanted" | "pipelines" | "options">;
  /** The cure that was found on the reproducer. It is tried first, even at a site that does not fail on its own. */
  readonly known?: Cure;
  readonly inputs: ModelInputs;
}

export interface PatchedSites {
  readonly model: Program;
  readonly cured: ReadonlyMap<Id, Cured>;
  /** The first cure that was found and not applied, because it narrows what the model accepts. */
  readonly offer?: Cured;
}

export async function patchSites(
  model: Program,
  sites: readonly Op[],
  config: SiteConfig,
): Promise<PatchedSites> {
  const { pool, scope } = config.prover.config.runner.config;
  const [first, ...others] = sites;
  const atFirst = first && (await cureAt(model, first, config));
  const known = config.known ?? atFirst?.cure;
  // If neither the reproducer nor the first site has a cure, the other sites are not worth the time.
  if (!known || known.steps.some(({ narrows }) => narrows))
    return { model, cured: new Map(), offer: atFirst };
  const atOthers = await pLimit(pool.jobs).map(others, (site) =>
    scope.track(cureAt(model, site, { ...config, known })),
  );

  const cured = new Map<Id, Cured>();
  let [patched, offer]: [Program, Cured | undefined] = [model, undefined];
  for (const [i, { id }] of sites.entries()) {
    const [site, found] = [graphOf(patched).op(id), [atFirst, ...atOthers][i]];
    // Sites can be so close together that the cure of one has already changed the ops of the next.
    const isStale = found && !isUnchanged(found.cure, model, patched);
    const current = isStale && site ? await cureAt(patched, site, { ...config, known }) : found;
    if (!current) continue;
    if (current.cure.steps.some(({ narrows }) => narrows)) offer ??= current;
    else {
      if (site) patched = withSteps(patched, current.cure.steps);
      cured.set(id, current);
    }
  }
  return { model: patched, cured, offer };
}

function isUnchanged({ steps }: Cure, before: Program, after: Program): boolean {
  const ids = steps.flatMap(({ replacements }) => [...replacements.keys()]);
  return ids.every((id) => graphOf(before).op(id) === graphOf(after).op(id));
}

async function cureAt(model: Program, site: Op, config: SiteConfig): Promise<Cured | undefined> {
  const { prover, known } = config;
  const subject = subjectAt(model, site, config);
  if (!subject) return undefined;
  const repeated = known && (await new CureSearch(prover, subject).repeat(known));
  if (repeated) return { subject, cure: repeated };
  // Any rewrite would seem to cure a piece that does not fail.
  const { verdict } = await prover.prove({ ...subject, rewritten: subject.original.program });
  const cure = verdict === "fails" ? await new CureSearch(prover, subject).find() : undefined;
  return cure && { subject, cure };
}

/** Weights become arguments unless the cure needs them, so that equal layers give equal pieces, which are proved once. */
function subjectAt(
  model: Program,
  site: Op,
  { pattern, failure, known, inputs }: SiteConfig,
): Subject | undefined {
  const graph = graphOf(model);
  const own = site.id === pattern.anchor.id ? graph.find(pattern.ops.map(({ id }) => id)) : [];
  const place = own.length > 0 ? own : placeAround(pattern, graph, site);
  const needsWeights = known?.steps.some(({ rewrite }) => rewrite.needsWeights);
  const weights = place
    .flatMap(inputsOf)
    .flatMap((value) => graph.producer(value) ?? [])
    .filter(isConstant);
  const isolated = isolateWithShapes(model, needsWeights ? [...place, ...weights] : place);
  const piece = isolated && returningShared(isolated, model);
  const program = piece && !needsWeights ? withSmallResourcesInline(piece) : piece;
  const subject = program && subjectOf({ program }, { ...failure, blame: { ops: [site.id], words: [] } });
  if (!subject) return undefined;
  const isInPlace = (op: Op): boolean => place.some((each) => graph.contains(each, op));
  return {
    ...subject,
    original: { ...subject.original, recordedSamples: () => inputs.recorded(subject.original) },
    suspects: subject.suspects.filter(isInPlace),
  };
}

/** A tensor that the rest of the model uses is returned too, so that the proof covers it and no step can drop it. */
function returningShared(piece: Program, model: Program): Program {
  const [inside, whole, entry] = [graphOf(piece), graphOf(model), entryIn(piece, -1)];
  const exit = entry && inside.soleReturn(entry);
  if (!entry || !exit) return piece;
  const isShared = (value: Value): boolean =>
    isTensor(value.type) &&
    !inside.users(value).includes(exit) &&
    whole.users(value).some(({ id }) => !inside.op(id));
  const addResults = childrenOf(entry).flatMap((op) => (isConstant(op) ? [] : op.results.filter(isShared)));
  return replaceOps(piece, new Map([[entry.id, changeSignature(entry, { addResults })]]));
}
