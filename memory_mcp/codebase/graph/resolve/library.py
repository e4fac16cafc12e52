"""What the resolver knows of the languages' own libraries."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Types that say nothing.
VAGUE_TYPES = _words("Any any AnyObject auto dynamic id mixed object Object T TypeVar unknown var")
# Types that mean the one being defined.
OWN_TYPES = _words("Self self static This this")
# Types that are used as if they were their first argument.
WRAPPERS = _words(
    """Annotated Arc Awaitable Box ClassVar Cow Final Mutex MutexGuard NonNull NonNullable Nullable Omit
    Option Optional Partial Pick Pin Promise PromiseLike Rc Readonly Ref RefCell RefMut Required Result RwLock
    Task ValueTask optional shared_ptr unique_ptr"""
)
# Types whose first argument is what `with` gives.
MANAGERS = _words(
    """AbstractAsyncContextManager AbstractContextManager AsyncContextManager AsyncGenerator AsyncIterator
    ContextManager Generator Iterator"""
)
# Bases that bring no methods of their own.
EMPTY_BASES = _words("ABC Generic Protocol object")
# Built-in types whose names are not capitalised.
MAKERS = _words("bytearray bytes defaultdict deque dict frozenset int list open set sorted str tuple")
# Methods that give back their receiver, or what it wraps.
PASSING = _words(
    """as_mut as_ref borrow borrow_mut clone copy dup expect filter freeze into_iter iter iter_mut lock
    map_err orElseThrow slice stream unwrap values ConfigureAwait Where"""
)
# Members of anything, which give one of the language's own objects.
REFLECTING = _words("__dict__ class getClass GetType toString ToString to_s to_string")
# Methods that give one element of a collection.
TAKING = _words("at back find first front get get_mut last next peek poll pop popleft shift First Single")

# Methods and functions that libraries have too. A name alone never links a call to one of these.
_COMMON = """
    abort abs accept acquire add addall addeventlistener addrange after all and andthen any append
    appendchild appendline apply args asbytes asmut asref assert assertequal assertequals assertfalse
    asserttrue asslice asstr assign at await back before begin bind body borrow buffer build bytes bytesize
    call cancel capacity cast catch chain charat chars check children clear clone close code collect commit
    compare compareto compile compute concat config configure connect contains containskey context convert
    copy copyto count create cstr cursor data date debug decode default defaults del delete describe destroy
    dig dir discard disconnect dispatch dispatchevent dispose do done drain drop dump dumps each elapsed
    emit empty encode end endswith entries entry enumerate eq equal equals err error errorf errors eval
    every exception exec execute exists exit expand expect extend fail fatal fatalf fetch field fields file
    fill filter finally find findall findindex finish first flat flatmap flatten flush fmt fold foldleft
    foreach format from front get getattribute getbytes getclass getenumerator gethashcode getitem getkey
    getmessage getname getorelse getpath getreader gettime gettype getvalue group groupby groups handle has
    hash hashcode haskey hasnext hasownproperty head header headers id include includes index indexof info
    init inject insert inspect int into intoiter invoke isarray isdir isempty iserr isfile isnone isok
    ispresent isset issome item items iter iterator itermut join json key keys kill kind last lastindexof
    len length lines list listen load loads lock log lookup lower lstrip main map maperr mark marshal match
    matches max merge message method min mkdir mkstring move name new next nil not notify now of off ok on
    once open options or orelse parent parse partition path peek pipe poll pop popleft position post prepend
    print printf println process push pushback put putall query queryselector raise range read readall
    readline readlines readtext receive recv reduce register reject release reload remove removeall
    removeeventlistener removefirst removelast rename render repeat replace replaceall request reserve reset
    resize resolve result resume retain reverse rollback round rstrip run save scan search second seek
    select send servehttp set setattribute setdefault setheader setitem setup setvalue shift shutdown size
    skip sleep slice some sort sortby sorted spawn splice split splitlines start startswith stat state
    status stop store str stream string stringify strip sub submit subscribe substr substring sum swap tail
    take tap teardown tell test text then throw time timeout title toa toarray toary toh toi tojson tolist
    tolower tolowercase toowned topath tos tostring tosym toupper touppercase tovec transform trim truncate
    trygetvalue type unlink unlock unmarshal unshift unsubscribe unwrap unwrapor update upper url use valid
    validate value valueof values version wait wake walk warn warning where with wrap write writeall
    writebyte writeheader writeline writelines writestring writetext writeto zip
"""
_COMMON_NAMES = _words(_COMMON)


def is_distinctive(name: str) -> bool:
    plain = name.lower().replace("_", "").rstrip("?!")
    return len(plain) > 3 and plain not in _COMMON_NAMES and not name.endswith("__")
