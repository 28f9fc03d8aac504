// One function for each memory access, and what its assembly guarantees about ordering and caches.

const SCOPES = ['', 'agent', 'workgroup', 'wavefront', 'singlethread']
  .flatMap((scope) => [scope, scope ? `${scope}-one-as` : 'one-as'])
  .map((scope) => (scope ? `syncscope("${scope}") ` : ''));
const UPDATES = ['monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst'];
const FAILURES = ['monotonic', 'acquire', 'seq_cst'];
const scoped = (orderings) => SCOPES.flatMap((scope) => orderings.map((ordering) => scope + ordering));

function accessesTo(space) {
  const address = `ptr addrspace(${space}) %p${space}`;
  const [load, store] = [`i32, ${address}`, `i32 %x, ${address}`];
  const plain = ['', 'volatile '].flatMap((mark) =>
    ['', ', !nontemporal !0'].flatMap((hint) => [`%r = load ${mark}${load}${hint}`, `store ${mark}${store}${hint}`]),
  );
  if (space === 5) return plain;
  const pairs = UPDATES.flatMap((ordering) => FAILURES.map((failure) => `${ordering} ${failure}`));
  return [
    ...plain,
    ...scoped(['unordered', 'monotonic', 'acquire', 'seq_cst']).map(
      (how) => `%r = load atomic ${load} ${how}, align 4`,
    ),
    ...scoped(['unordered', 'monotonic', 'release', 'seq_cst']).map((how) => `store atomic ${store} ${how}, align 4`),
    ...scoped(['monotonic']).map((how) => `%r = load atomic volatile ${load} ${how}, align 4`),
    ...scoped(['monotonic']).map((how) => `store atomic volatile ${store} ${how}, align 4`),
    ...scoped(UPDATES).flatMap((how) => ['%r = ', ''].map((to) => `${to}atomicrmw add ${address}, i32 %x ${how}`)),
    ...scoped(pairs).map((how) => `%pair = cmpxchg ${address}, i32 %x, i32 7 ${how}`),
  ];
}

export const accessesIn = (spaces) => [
  ...spaces.flatMap(accessesTo),
  ...scoped(UPDATES.slice(1)).flatMap((how) => ['', ', !mmra !1', ', !mmra !2'].map((only) => `fence ${how}${only}`)),
];

/** A load, a store and an LDS load are in flight at the first mark, and no result is needed before the second. */
const functionOf = (access, index) => `
define void @f${index}(ptr %p0, ptr addrspace(1) %p1, ptr addrspace(3) %p3, ptr addrspace(5) %p5, i32 %x,
    ptr addrspace(1) %from, ptr addrspace(1) %to, ptr addrspace(3) %local) {
  %a = load i32, ptr addrspace(1) %from
  %b = load i32, ptr addrspace(3) %local
  store i32 %x, ptr addrspace(1) %to
  call void asm sideeffect "; before", "~{memory}"()
  ${access}
  call void asm sideeffect "; after", "~{memory}"()
  ${access.startsWith('%pair') ? '%r = extractvalue { i32, i1 } %pair, 0' : ''}
  call void asm sideeffect "", "v,v,v"(i32 %a, i32 %b, i32 ${access.startsWith('%') ? '%r' : '%x'})
  ret void
}`;

export const moduleOf = (accesses) => `target triple = "amdgcn-amd-amdhsa"
${accesses.map(functionOf).join('')}
!0 = !{i32 1}
!1 = !{!"amdgpu-synchronize-as", !"local"}
!2 = !{!"amdgpu-synchronize-as", !"global"}
`;

function guaranteesIn(lines, storeCounter) {
  const pending = new Map([
    ['earlier loads', 'vmcnt'],
    ['earlier stores', storeCounter],
    ['earlier LDS', 'lgkmcnt'],
  ]);
  const guarantees = [];
  let place = 'before';
  for (const line of lines) {
    const [mnemonic] = line.split(' ');
    if (mnemonic.startsWith('s_waitcnt')) {
      const drained = mnemonic.endsWith('vscnt') ? 'vscnt(0)' : line;
      for (const [event, counter] of pending)
        if (drained.includes(`${counter}(0)`) && pending.delete(event))
          guarantees.push(`${event} done`, `${event} done ${place}`);
    } else if (/^buffer_(wbinv|gl\d_inv)/.test(mnemonic)) {
      // The volatile form leaves other lines alone, so the plain one includes it.
      guarantees.push(mnemonic, ...(mnemonic === 'buffer_wbinvl1' ? ['buffer_wbinvl1_vol'] : []));
      place = 'late';
    } else if (/^(buffer|global|flat|scratch|ds)_/.test(mnemonic)) {
      guarantees.push(...(line.match(/\b(glc|slc|dlc)\b/g) ?? []));
      const returns = /load/.test(mnemonic) || (/atomic/.test(mnemonic) && /glc/.test(line));
      if (!mnemonic.startsWith('ds')) pending.set('access', returns ? 'vmcnt' : storeCounter);
      if (/^(ds|flat)/.test(mnemonic)) pending.set('access to LDS', 'lgkmcnt');
      place = 'after';
    }
  }
  return guarantees.filter((guarantee) => !/^earlier.*(after|late)$|^access.*(done|late)$/.test(guarantee));
}

/** For each function of `moduleOf`, a list such as `earlier stores done before`, `glc`, `access done after`. */
export function guaranteesOf(assembly, mcpu) {
  const storeCounter = /^gfx1\d\d\d/.test(mcpu) ? 'vscnt' : 'vmcnt';
  return [...assembly.matchAll(/; before$(.*?); after$/gms)].map(([, code]) =>
    guaranteesIn(code.trim().split(/\n\s*/), storeCounter),
  );
}
