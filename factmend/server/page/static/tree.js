// An answer's hops, which come as a flat list in the order walked, as trees to draw.
//
// A place is {label, id, steps}, and `rejoins` where its steps are drawn from another branch.
// A step is {relation, backward, facts, missing, to}, and has several facts where sources agree.
//
// A hop does not say which way it was walked, so that is worked out here.
// A wrong guess moves a name, but every arrow still points as its fact does.

export function treesOf({ question, hops, missing }) {
  const roots = [];
  const places = [];
  const add = (name) => {
    places.push({ ...name, steps: [] });
    return places.at(-1);
  };
  const start = (name) => {
    roots.push(add(name));
    return roots.at(-1);
  };
  const reached = (name) => places.findLast((place) => isSame(place, name));
  const isAsked = ({ label }) => question.toLowerCase().includes(label.toLowerCase());

  hops.forEach((fact, at) => {
    const [subject, object] = ends(fact);
    let backward = !reached(subject) && !isAsked(subject);
    backward &&= Boolean(reached(object)) || isAsked(object) || goesOnBackward(hops, at);
    const [near, far] = backward ? [object, subject] : [subject, object];
    const from = reached(near) ?? start(near);
    const { relation } = fact;
    const twin = from.steps.find((step) => step.relation === relation && isSame(step.to, far));
    if (twin?.backward === backward) twin.facts.push(fact);
    else from.steps.push({ relation, backward, facts: [fact], to: add(far) });
  });

  for (const hop of missing) {
    const name = { label: hop.subject };
    const { relation, backward } = hop;
    (reached(name) ?? start(name)).steps.push({ relation, backward, facts: [], missing: hop });
  }
  const onward = places.filter((place) => place.steps.length);
  for (const place of places) {
    place.rejoins = !place.steps.length && onward.some((other) => isSame(other, place));
  }
  return roots;
}

function ends(fact) {
  return [
    { label: fact.subject, id: fact.subject_id },
    { label: fact.object, id: fact.object_id },
  ];
}

function isSame(one, other) {
  return one.id && other.id ? one.id === other.id : one.label === other.label;
}

/** For a first hop whose names are not in the question, as when it used an alias. */
function goesOnBackward(hops, at) {
  const first = hops[at];
  const next = hops.slice(at + 1).find((hop) => hop.relation !== first.relation);
  return next?.subject === first.subject;
}
