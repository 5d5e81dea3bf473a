"""Six facts in many languages (model-written), each asked for in other forms of its words."""

import pytest

from researchpack.passages.bm25 import WordRanker

# A line for each fact: the page's sentence, then the queries that must rank it first.
LANGUAGES = {
    "English": """
        The price rises in spring. | pricing
        Each user may store ten files. | storage for users | storing
        We refund the money within a week. | refunds
        The key expires after a year. | expiry
        Errors are written to the log. | logging | error
        The office in America closes at night. | closing hours | American""",
    "Russian": """
        Весной цены вырастут. | цена | о ценах
        Каждому пользователю можно хранить десять файлов. | хранение | пользователи | файл
        Мы вернём деньги в течение недели. | денег | вернуть | неделя
        Срок действия ключа истекает через год. | ключи | сроки
        Ошибки записываются в журнал. | ошибок | журналы
        Офис в Америке закрыт по ночам. | ночью | офисы""",
    "Arabic": """
        سيرتفع السعر في الربيع. | سعر | بالسعر | سعرها
        يمكن لكل مستخدم تخزين عشرة ملفات. | المستخدمين | الملف | للتخزين
        نعيد المال خلال أسبوع. | والمال | الاسبوع
        تنتهي صلاحية مفتاحك بعد سنة. | المفتاح | الصلاحيات
        تكتب الأخطاء بسجلها. | اخطاء | السجل
        يغلق مكتبنا في أمريكا ليلا. | المكتب | الليل""",
    "Arabic with vowel marks": """
        سَيَرْتَفِعُ السِّعْرُ فِي الرَّبِيعِ. | سعر | بِالسِّعْرِ
        يُمْكِنُ لِكُلِّ مُسْتَخْدِمٍ تَخْزِينُ عَشَرَةِ مِلَفَّاتٍ. | المستخدمون | ملف
        نُعِيدُ الْمَالَ خِلَالَ أُسْبُوعٍ. | مال
        تَنْتَهِي صَلَاحِيَةُ مِفْتَاحِكَ بَعْدَ سَنَةٍ. | المفتاح | السنة
        تُكْتَبُ الْأَخْطَاءُ فِي السِّجِلِّ. | سجلات
        يُغْلَقُ مَكْتَبُنَا فِي أَمْرِيكَا لَيْلًا. | مكتـــب | امريكا""",
    "Hebrew": """
        המחיר יעלה באביב. | מחירים
        כל משתמש יכול לשמור עשרה קבצים. | המשתמשים
        נחזיר את הכסף תוך שבוע. | כספים
        תוקף המפתח פג לאחר שנה. | מפתחות
        השגיאות נכתבות ביומן. | שגיאה | היומן
        המשרד באמריקה סגור בלילה. | משרדים | לילה""",
    "Hindi": """
        वसंत में क़ीमतें बढ़ेंगी। | कीमत | कीमतों
        हर उपयोगकर्ता दस फ़ाइलें रख सकता है। | उपयोगकर्ताओं | फाइल
        हम एक हफ़्ते में पैसे लौटा देते हैं। | पैसा | हफ्ता
        चाबी एक साल बाद समाप्त होती है। | चाबियाँ | समाप्ति
        त्रुटियाँ लॉग में लिखी जाती हैं। | त्रुटि | त्रुटियों
        अमेरिका का दफ़्तर रात में बंद रहता है। | दफ्तरों | रातें""",
    "Thai": """
        ราคาจะสูงขึ้นในฤดูใบไม้ผลิ | ราคาเท่าไหร่
        ผู้ใช้แต่ละคนเก็บไฟล์ได้สิบไฟล์ | จำนวนไฟล์ต่อผู้ใช้
        เราคืนเงินภายในหนึ่งสัปดาห์ | นโยบายการคืนเงิน
        กุญแจหมดอายุหลังจากหนึ่งปี | วันหมดอายุ | ปี
        ข้อผิดพลาดถูกเขียนลงในบันทึก | ดูความผิดพลาดที่ไหน
        สำนักงานในอเมริกาปิดตอนกลางคืน | เวลาปิดสํานักงาน""",
    "Turkish": """
        Fiyat ilkbaharda artacak. | fiyatlarının | FİYATLAR
        Her kullanıcı on dosya saklayabilir. | kullanıcıların | dosyalarımız
        Parayı bir hafta içinde iade ediyoruz. | para iadesi | iadeler
        Anahtarın süresi bir yıl sonra dolar. | anahtarlar | yılda
        Hatalar günlüğe yazılır. | günlük | hatası
        Amerika'daki ofis geceleri kapalıdır. | ofisler | KAPALI""",
    "Greek": """
        Οι τιμές θα αυξηθούν την άνοιξη. | τιμή | ΤΙΜΩΝ
        Κάθε χρήστης μπορεί να αποθηκεύσει δέκα αρχεία. | χρηστών | αποθήκευση
        Επιστρέφουμε τα χρήματα σε μία εβδομάδα. | επιστροφή χρημάτων
        Το κλειδί λήγει μετά από ένα έτος. | κλειδιών | έτους
        Τα σφάλματα γράφονται στο ημερολόγιο. | σφάλμα
        Το γραφείο στην Αμερική κλείνει τη νύχτα. | γραφεία | νύχτες""",
    "Vietnamese": """
        Giá sẽ tăng vào mùa xuân. | giá bao nhiêu | tang gia
        Mỗi người dùng có thể lưu mười tệp. | số tệp | nguoi dung
        Chúng tôi hoàn tiền trong một tuần. | chính sách hoàn tiền
        Khóa hết hạn sau một năm. | thời hạn của khoá
        Lỗi được ghi vào nhật ký. | nhật ký lỗi
        Văn phòng ở Mỹ đóng cửa ban đêm. | giờ đóng cửa | trụ sở Mỹ""",
    "Spanish": """
        El precio subirá en primavera. | precios | subida
        Cada usuario puede almacenar diez archivos. | almacenamiento
        Reembolsamos el dinero en una semana. | ¿reembolso?
        La clave caduca al cabo de un año. | caducidad | años
        Los errores se escriben en el registro. | error | registrar
        La oficina de América cierra por la noche. | cierre | oficinas""",
    "Japanese": """
        春には価格が高くなります。 | 価格はいくら | 高い
        各ユーザーはファイルを十個保存できます。 | ユーザの保存数 | ﾌｧｲﾙ
        一週間以内に返金いたします。 | 返金ポリシー
        鍵は一年後に失効します。 | 鍵の期限
        エラーはログに書き込まれます。 | ログの場所 | 書く
        アメリカの事務所は夜に閉まります。 | 閉める | 夜の営業""",
    "Korean": """
        봄에는 값이 오릅니다. | 값은 | 봄
        각 사용자는 파일을 열 개 저장할 수 있습니다. | 사용자당 파일
        일주일 안에 돈을 환불합니다. | 환불정책 | 돈이
        키는 일 년 후에 만료됩니다. | 만료일 | 키가
        오류는 로그에 기록됩니다. | 로그에서 오류를
        미국 사무실은 밤에 닫습니다. | 사무실의 | 밤은""",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_fact_is_found_by_another_form_of_its_words(language):
    facts = [line.strip().split(" | ") for line in LANGUAGES[language].strip().splitlines()]
    ranker = WordRanker([sentence for sentence, *_ in facts])
    asked = [(query, at) for at, (_, *queries) in enumerate(facts) for query in queries]
    assert [query for query, at in asked if ranker.ranked(query)[:1] != [at]] == []
