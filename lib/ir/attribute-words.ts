// The attributes that are keywords in LLVM 14 to 22. Any other attribute is written in quotes.
import { wordsOf } from './spelling.ts';

export const TYPE_ATTRIBUTES = new Set(wordsOf('byref byval elementtype inalloca preallocated sret'));

export const KEYWORD_ATTRIBUTES = new Set([
  ...TYPE_ATTRIBUTES,
  ...wordsOf(`
    align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin captures cold convergent
    coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind dereferenceable
    dereferenceable_or_null disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable immarg
    inaccessiblemem_or_argmemonly inaccessiblememonly initializes inlinehint inreg jumptable memory minsize
    mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check nocreateundeforpoison
    nodivergencesource noduplicate noext nofpclass nofree noimplicitfloat noinline nomerge nonlazybind nonnull
    noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind
    null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine range readnone readonly returned
    returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type
    shadowcallstack signext skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp
    swiftasync swifterror swiftself uwtable vscale_range willreturn writable writeonly zeroext`),
]);

const CONVENTION = /^(\w*cc|cc\d+|(amdgpu|spir|ptx)_[a-z_]+|aarch64_\w+|riscv_\w+)$/;

export const isConvention = (word: string): boolean => CONVENTION.test(word);
