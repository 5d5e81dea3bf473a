"""What walls, shells and error pages say. A hosted reader's Markdown leaves only this to go by."""

import re

from researchpack.text.patterns import lazy_pattern


def _any_of(*patterns: str) -> re.Pattern[str]:
    return lazy_pattern("|".join(patterns), re.IGNORECASE)


# Matched against the whole title.
WALL_TITLE = _any_of(
    r"just a moment|one moment,? please|attention required! \| cloudflare|pardon our interruption",
    r"client challenge|vercel security checkpoint|ddos-guard|making sure you're not a bot",
    r"robot (check|or human|challenge screen)|access to this page has been denied",
    r"un momento|un instant|nur einen moment|один момент|请稍候|しばらくお待ちください",
    r"um momento|even geduld|cierpliwości|bir dakika lütfen|잠시만 기다리십시오|請稍候",
    r"before you continue( to .+)?|bevor sie zu .+ weitergehen",
)
# Matched against each part of a title such as "Access denied | Example". These could as well head
# an article, so they need a second sign.
REFUSAL_TITLE = _any_of(
    r"access denied|(403 )?forbidden|blocked|request (blocked|rejected)|too many requests",
    r"(security|human|bot) (check|verification)|are you a (robot|human)|captcha|安全验证|人机验证",
    r"(log|sign) ?(in|up)( to \S+( \S+)?)?|login required|please wait( for \w+)?",
    r"zugriff verweigert|accès refusé|acceso denegado|accesso negato|acesso negado",
    r"доступ (запрещ[её]н|ограничен)|sicherheits(über)?prüfung|anmeld(en|ung)|connexion",
    r"iniciar sesi[óo]n|вход|登录|ログイン|로그인",
)
ERROR_TITLE = _any_of(
    r"(50\d:? )?(internal server error|bad gateway|gateway time-?out)",
    r"(503:? )?service (temporarily )?unavailable",
)
FILE_TITLE = _any_of(r".+\.(pdf|docx?|pptx?|xlsx?|od[tsp]|csv|zip)|pdf\.js viewer")

# Matched at the start of a sentence: a wall addresses its visitor, and an article quotes it.
_WALL_SENTENCE = _any_of(
    r"(please )?(verify|verifying|confirm|prove) (that )?you('re| are) (a human|human|not a)",
    r"checking (your browser|if the site connection is secure)|performing security verification",
    r"(please )?(complete|solve) (the|this) (security check|check|captcha|challenge|verification)",
    r"(please )?enable (javascript and cookies to continue|js and disable any ad)",
    r"(please )?enable cookies(\W*$|.* (to continue|reload))",
    r"cookies (must be enabled|are required)",
    r"(sorry, )?(you have|you've|your request has) been blocked|press (&|and) hold",
    r"our systems have detected unusual traffic|request unsuccessful|access denied\W*$",
    r"(sorry, )?we just need to make sure you're not a robot|you don't have permission to access",
    r"(please |you must |you need to )?(log|sign) ?in to (continue|view|see|read|access)",
    r"you (must|need to) be (logged|signed) in to (continue|view|see|read|access)",
    r"(please )?accept (all |our )?cookies to (continue|view|read|access)",
    r"this (\w+ ){1,3}protect\w* .*\b(bots?|botnets|crawlers|malicious|automated)\b",
)
SHELL_SENTENCE = _any_of(
    r"(you need to |you must |please )?(enable|turn on) javascript",
    r"(this|our) (web)?(site|page|app|application) (requires|needs) javascript",
    r"javascript (is (required|disabled|not available|not enabled)|must be enabled)",
    r"(we're sorry,? but )?.{1,40} doesn't work properly without javascript|please enable it",
    r"(loading|redirecting|please wait|preparing)( \w+){0,2} ?(\.\.\.|…)|(loading|please wait)\W*$",
    r"(加载中|正在加载|読み込み中|로딩 ?중|загрузка)\W*$",
    r"(cargando|chargement|carregando|wird geladen)\W*$",
    r"you (should have been|are being|will be) redirected\b|redirecting to \S+$",
)
SMALL_PRINT = _any_of(
    r"©|copyright\b|all rights reserved|skip to|(we|this (web)?site) uses? cookies|ray id"
)

# Stems in some thirty languages. A notice joins two ideas, which it words in too many ways to list.
_CHECKING = _any_of(
    r"v[eé]rif|\bcheck(ing)?\b|confirm|conferm|compr[ou]|prüf|bestätig|controle[er]|bevestig",
    r"kontroll|bekr[äæe]ft|tarkist|vahvist|sprawdz|weryfik|potwierd|ověř|potvr|ellenőr|doğrul",
    r"провер|перевір|подтверд|підтверд|επαλήθευ|επιβεβαι|xác (minh|nhận)|memeriksa|تحقق|تأكد|אימות",
    r"सत्यापि|पुष्टि|ตรวจสอบ|ยืนยัน|验证|驗證|检查|檢查|确认|確認|확인",
)
_NO_ROBOT = _any_of(
    r"(not|no|kein|pas|non|não|geen|inte|ikke|nie|nej[s]te|nu|bukan)\b( \w+){0,3} (ro)?b[oô]t?\b",
    r"you('re| are) (a )?human|ein mensch|(êtes|être) (un )?humain|(eres|es|é|sei) (un ",
    r"um )?h?uman",
    r"essere umano|ser humano|een mens|människa|menneske|ihminen|człowiekiem|člověk",
    r"(robot|insan) ol|не робот|вы человек|ви людина|άνθρωπος|con người|anda (adalah )?manusia",
    r"إنسان|روبوت|אנושי|רובוט|मानव|มนุษย์|真人|人类|机器人|機器人|人間|ロボット|사람인지|로봇",
)
_YOUR_BROWSER = _any_of(
    r"\b(your|ihr\w*|dein\w*|votre|s?[st]u|tuo|seu|uw|je|din|twoj\w+|ваш\w*|váš|vašeho) (web ?)?"
    r"(browser|navigateur|navegador|webbläsare|nettleser|przeglądark|браузер|prohlížeč)",
    r"connection security|tarayıcınız|selaintasi|browser anda",
    r"您的[浏瀏][览覽]器|ブラウザ[ー]?を|브라우저를",
)
_LONGEST_CHECK = 60  # characters: "Verifying your browser", and not advice about browsers
_QUOTED = lazy_pattern(r"[“\"«„「`][^”\"»“」`]*[”\"»“」`]")

COOKIES = _any_of(
    r"cookie|куки|eväste|ciastecz|\bsüti|çerez|\bkakor|informasjonskaps|kolačić|piškot|slapuk",
    r"sīkdat|küpsis|бисквитк|クッキー|쿠키|คุกกี้|تعريف الارتباط|עוגיות",
)
ACCEPT = _any_of(
    r"acc?e[pit]t?[aet]?\b|acce[pt]t|acepta|aceit|agree|consent|akzept|zustimm|einverstanden",
    r"akkoord|godk[äe]nn?|godta|hyväksy|akcept|zgadzam|souhlas|súhlas|elfogad|kabul|prihva|setuju",
    r"принять|принима|соглас|прийня|αποδ[οέ]χ|συμφων|đồng ý|chấp nhận",
    r"قبول|موافق|ยอมรับ|同意|接受|동의",
)
TRACKING = _any_of(
    r"privacy|datenschutz|einwillig|widerruf|consent|données personnelles|persoonsgegevens",
    r"partner|partenaire|socios|parceiro|kumppan|партн[её]р|tracking|advertis|werbung|publici",
    r"pubblicit|advertentie|annons|re[ck]lam|реклам|mainon|hirdet|διαφημ",
    r"iklan|广告|廣告|広告|광고",
)

_NOT_FOUND = _any_of(
    r"not (be )?found|(can't|cannot|couldn't|could not|can not) (be found|find)|(not|n't) exist",
    r"no longer exists|nicht gefunden|nicht finden|(existiert|gibt es) (leider )?nicht",
    r"introuvable|nothing (was )?found|no longer available|(is|be) missing|n'est plus disponible",
    r"no (hemos podido|pudimos|podemos) encontrar|nicht mehr verfügbar|ya no está disponible",
    r"non trouvée|n'existe p\w+|no (se )?(ha )?encontr\w+|n(o|ão) existe|não (foi )?encontrad\w",
    r"non (è stata )?trovat\w|non esiste|niet gevonden|bestaat niet|hittades inte|inte hittas",
    r"finns inte|ikke f[ua]n\w+|finnes ikke|findes ikke|ei löy\w+|nie (została )?(od)?z?nalezion\w",
    r"nie istnieje|ne(byla )?nalezena|nebyla nalezena|sa nenašla|neexistuje|nem található",
    r"nu a fost găsită|negăsită|bulunamadı|nije pronađena|не найден\w?|не существует|не знайдено",
    r"не е намерена|δεν βρέθηκε|t(id)?ak ditemukan|không tìm thấy|không tồn tại|غير موجودة?",
    r"لم يتم العثور على|[یي]افت نشد|پیدا نشد|לא נמצא|नहीं मिला|ไม่พบ|找不到|未找到|不存在",
    r"見つかりません(でした)?|찾을 수 없\w+|存在しません|존재하지 않\w+|ei ole olemassa|ei leit\w+",
    r"nerast\w+|nav atrast\w+|δεν υπάρχει|no (s'ha )?troba\w+",
    r"ni najden\w?|fannst ekki|movid\w o eliminad\w",
    r"није пронађена|не існує|tidak dijumpai|hindi (na|ma)hanap|পাও\S+ যা\S+নি|नहीं मिल\w*|نہیں ملا",
    r"не (з|е )?на[йј]ден\w?|не знойдзен\w|не знайшлі|не удалось найти|не вдалося знайти",
    r"nenájden\w|ni (bilo )?mo\w+ najti|ne obstaja|ne postoji|не постоји|не съществува|nu există",
    r"inexist[ae]nt\w|nu am găsit|nincs ilyen|nem létezik|no s'ha pogut trobar|non (se )?atop\w+",
    r"fan[nt] ikkj?e|finst ikkje|nie gevind( nie)?|ne trovita|ez da \w* ?aurkitu|ní bhfuarthas",
    r"ni ddarganf\w+|s'u gjet|nuk u gjet|tap[ıy]lmad[ıy]|topilmadi|табыл(мад|бад|маган|ган жок)\w?",
    r"ёфт нашуд|олдсонгүй|ვერ მოიძებნა|գտնված չէ|չի գտնվել|ha\w{1,4}patikana|አልተገኘም|የለም",
    r"تعذر العثور على|لم نعثر على|وجود ندارد|نھیں ملا|(לא|אינו) קיים|[没沒]有找到|[无無]法找到",
    r"लापता|मौजूद नहीं|भेटिएन|(सापड|आढळ)ले नाही|ਨਹੀਂ ਲੱਭਿਆ|મળ્યું નથી|காணவில்லை|கிடைக்கவில்லை",
    r"దొరకలేదు|కనబడలేదు|ಸಿಗಲಿಲ್ಲ|ಕಂಡುಬಂದಿಲ್ಲ|കണ്ടെത്താനായില്ല|រកមិនឃើញ",
    r"(isn't|is not) (here|available)|(has|have) (been )?(removed|deleted|expired|vanished)",
    r"moved or (deleted|removed)|déplacée ou supprimée|verschoben oder gelöscht",
)
_PAGE = _any_of(
    r"404|\b(web ?)?(page|pagina|página|seite|sidan?|siden|sivu\w*|stron\w|stránka|oldal|sayfa)\b",
    r"stranica|страниц\w|сторінк\w|σελίδα|halaman|trang|صفح[ةه]|דף|עמוד|पृष्ठ|पेज|หน้า|页面|頁面",
    r"网页|網頁|ページ|페이지|leh[et]\w*|puslap\w+|\blapa\b|pàgina|\bstran\b|síða\w*|pahina|পৃষ্ঠা\w*",
    r"pagină|páxina|paĝo|\b(strani|sida|laman|faq\w+|orri\w*|bladsy|dudalen|leathanach|ukurasa)\b",
    r"səhifə|sah[iy][fp]a|с[аә][ҳх]иф[аә]|старонк\w|бачын\w|\bбет\b|барак|хуудас|გვერდი|էջ\w?|ገጽ",
    r"صفحہ|ਸਫ਼ਾ|ਪੰਨਾ|પૃષ્ઠ|பக்க|పుట|పేజీ|ಪುಟ|പേജ്|ទំព័រ",
)
_SOUGHT = _any_of(r"you('re| are| were) looking for|you requested")
_FILLER = _any_of(
    r"\b(sorry|w?h?o+ps|error|erreur|errore?|fehler|ошибка|requested|looking|could|seems?|we're)\b",
    r"\b(diese|wurde|werden|konnte|leider|gesuchte|cette|désolé|demandée|questa|siamo|kunde)\b",
    r"siento|sentimos|desculpe|извините|такой|aradığınız|お探しの|抱歉|您访问的|요청하신",
)


def is_wall_notice(sentence: str) -> bool:
    if _WALL_SENTENCE.match(sentence):
        return True
    own = _QUOTED.sub("", sentence)
    browser = len(own) <= _LONGEST_CHECK and _YOUR_BROWSER.search(own)
    return bool(_CHECKING.search(own) and (browser or _NO_ROBOT.search(own)))


def mentions_not_found(sentence: str) -> bool:
    return bool(re.search(r"\b404\b", sentence) or _NOT_FOUND.search(sentence))


def mentions_missing_page(sentence: str) -> bool:
    return mentions_not_found(sentence) and bool(_PAGE.search(sentence) or _SOUGHT.search(sentence))


def says_not_found(heading: str) -> bool:
    """Whether that is all that it says, unlike "Page not found after a deploy"."""
    if not mentions_not_found(heading):
        return False
    rest = _FILLER.sub(" ", _NOT_FOUND.sub(" ", heading))
    words = re.findall(r"\w+", _PAGE.sub(" ", rest))
    if not _NOT_FOUND.search(heading):
        return not words
    return not words or (bool(_PAGE.search(rest)) and max(map(len, words)) <= 4)
