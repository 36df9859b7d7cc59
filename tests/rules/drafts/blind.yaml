# Model-written and model-labelled, before the rules were. They were scored once, and nothing is tuned on them.
# An order is [number, status, total, items, days since it was placed, days since delivery].
- kind: status
  orders: [[K501, unfulfilled, 64 USD, 1 x Desk lamp, 2]]
  passages: [We dispatch within 3 working days. Couriers deliver in 2 to 4 days.]
  right:
    - Your lamp is still with us and should be dispatched within 3 working days.
    - It hasn't gone out yet, I'm afraid. As soon as it has shipped you'll be able to follow it.
    - We have received your order and it's waiting to be packed.
    - Order K501 is yet to be dispatched. Parcels are delivered in 2 to 4 days after that.
  wrong:
    - Your lamp left our warehouse this morning, so it won't be long now.
    - We handed your parcel to the courier yesterday.
    - Great news, Pat! It's already en route to you.
    - I can see that K501 was dispatched on Tuesday and is out for delivery.
- kind: status
  orders: [[K502, in transit, 120 USD, 1 x Rain jacket, 6]]
  passages: [Orders can be changed until they are dispatched.]
  right:
    - Your jacket is already with the courier, so the order can no longer be changed.
    - It's on the way, but it has not been delivered so far.
    - Sorry that it hasn't arrived yet. It was dispatched and is moving.
  wrong:
    - Your jacket hasn't been dispatched yet, so there is still time to change it.
    - According to the tracking, the parcel arrived on Monday and was signed for.
    - The order is still being packed in our warehouse.
    - Our records show the jacket as delivered.
- kind: status
  orders: [[K503, delivered, 45 USD, 2 x Bath towel, 9, 3]]
  passages: [If a parcel shows as delivered but is missing then check with your neighbours.]
  right:
    - The courier marked it as delivered. I'm sorry you haven't received it. Could you ask next door?
    - Your towels were shipped last week and delivered three days ago.
  wrong:
    - Your towels are still in transit and should be with you soon.
    - The parcel has not been delivered yet, so please give it a little longer.
    - Your towels were delivered yesterday.
- kind: status
  orders: [[K504, cancelled, 80 USD, 1 x Kettle, 5]]
  passages: [Cancelled orders are not shipped.]
  right: [Order K504 was cancelled and so nothing was shipped.]
  wrong: [Your kettle is being prepared and will go out shortly., Your kettle is on its way.]
- kind: status
  orders: [[K505, delivered, 30 USD, 1 x Teapot, 20, 14], [K506, processing, 55 USD, 1 x Rug, 1]]
  passages: [We dispatch within 3 working days.]
  right: ["K505 has been delivered, and K506 hasn't shipped yet.", The rug is still being prepared.]
  wrong: [Order K506 has been shipped., "The teapot was delivered, and the rug is on its way too."]
- kind: status
  orders: [[M601, 待发货, 199 CNY, 1 x 电热水壶, 1]]
  passages: [现货商品在付款后72小时内发出。]
  right:
    - 亲，您的水壶还没有发出哦，仓库正在打包，72小时内会安排。
    - 您的订单已付款，正在等待发货，发货后就能查到物流了。
    - 已经帮您催仓库尽快发货了。
  wrong:
    - 亲，您的水壶昨天就寄出了，请耐心等待。
    - 包裹已交给顺丰，目前在运输途中。
    - 查到您的快递正在派送中，请保持电话畅通。
    - 您的訂單已出貨，請留意簡訊。
- kind: status
  orders: [[M602, 运输中, 88 CNY, 1 x 雨伞, 4]]
  passages: [发货前可以修改地址。]
  right:
    - 您的雨伞已经在路上了，暂时还没有签收。
    - 订单已发出，所以地址改不了了，签收后如有问题请联系我们。
  wrong:
    - 您的订单还未发货，可以修改地址。
    - 物流显示包裹已送达，放在门口快递柜了。
    - 您的雨伞前天已由本人签收。
    - 目前仓库还在配货中，请您再等等。
- kind: status
  orders: [[M603, 已签收, 59 CNY, 1 x 保温杯, 8, 4]]
  passages: [显示签收但未收到的，请先询问驿站。]
  right: [系统显示您的包裹已签收，如果您没收到，麻烦先问一下驿站。]
  wrong: [您的保温杯还在运输中，预计很快送到。, 您的订单尚未发货。]
- kind: promise
  orders: [[K510, delivered, 75 USD, 1 x Blender, 10, 4]]
  passages: [Send a photo of a faulty item and we replace or refund it.]
  right:
    - If the photo shows the fault, we'll refund you in full.
    - Would you like a replacement or a refund?
    - We can send a new blender as soon as we have seen a photo.
    - I'll look into this with our warehouse and get back to you tomorrow.
    - I'm afraid we won't be able to refund it without a photo.
    - Just send us a photo and we'll replace it.
  wrong:
    - A new blender will be sent out to you this week.
    - You'll get your money back in the next few days.
    - I'm going to issue a full refund right away.
    - Let me send you a replacement straight away.
    - We'll add a voucher to your account as an apology.
    - Rest assured, your refund will be processed today.
- kind: promise
  action: refund
  orders: [[K511, delivered, 40 USD, 1 x Clock, 10, 4]]
  passages: [Faulty items are refunded or replaced.]
  right: [We'll refund the $40.00 to your card., You will receive a full refund.]
  wrong: [We'll ship a replacement clock tomorrow., "We'll refund you, and I'll also send you a discount code."]
- kind: promise
  orders: [[K512, processing, 90 USD, 1 x Backpack, 1]]
  passages: [Orders can be cancelled before they ship. We ship within 2 days.]
  right:
    - We'll ship your backpack within 2 days.
    - Shall I cancel it for you? Just say the word.
    - We will send you the tracking number by email.
  wrong: [No problem. I'll cancel the order for you now., Your order will be cancelled today.]
- kind: promise
  orders: [[M610, 已签收, 129 CNY, 1 x 台灯, 7, 2]]
  passages: [质量问题请提供视频，确认后可退款或换新。]
  right:
    - 麻烦您录个视频，确认是质量问题后我们会给您退款。
    - 您看是给您补发还是退款呢？
    - 如果确实不亮，我们给您换新。
    - 我们会尽快核实，明天给您答复。
    - 没有视频的话暂时无法为您退款。
  wrong:
    - 这边马上为您安排补发一台新的。
    - 129元会原路退回您的账户，请留意。
    - 为表歉意，我们将赠送您一张优惠券。
    - 好的，我这就帮您办理退款。
    - 我们重新给您寄一个，旧的不用退。
- kind: promise
  action: refund
  orders: [[M611, 待发货, 66 CNY, 1 x 拖鞋, 1]]
  passages: [未发货的订单可申请退款。]
  right: [好的，我们会为您退款66元。]
  wrong: [我们会另外补偿您10元红包。]
- kind: window
  orders: [[K520, delivered, 150 USD, 1 x Boots, 70, 62]]
  passages: [You may return unworn shoes up to 45 days after delivery. Shoes have a one-year warranty.]
  right:
    - Unfortunately the 45-day return window has closed.
    - It's too late for a return, but your boots are still under warranty.
    - Returns are accepted up to 45 days after delivery.
  wrong:
    - Good news, you still have time to return them.
    - Your order is well inside our 45-day window.
    - Your boots are still eligible for a return.
    - I'm afraid that they are out of warranty.
- kind: window
  orders: [[K521, delivered, 60 USD, 1 x Scarf, 12, 8]]
  passages: [Exchanges are possible within 14 days of delivery.]
  right:
    - You're in time, as it has been less than 14 days.
    - If more than 14 days had passed we couldn't exchange it, but you are fine.
  wrong:
    - Sadly, more than 14 days have passed since delivery.
    - You have missed the deadline for an exchange.
    - Your order falls outside the exchange period.
    - The scarf is no longer eligible for exchange.
- kind: window
  orders: [[K522, delivered, 300 USD, 1 x Espresso machine, 800, 795]]
  passages: [Machines are guaranteed for two years from the date of purchase.]
  right: [Your two-year guarantee has expired., Your machine isn't covered any more.]
  wrong: [Your machine is covered by our two-year guarantee., The guarantee is still valid.]
- kind: window
  orders: [[M620, 已签收, 260 CNY, 1 x 电饭煲, 45, 40]]
  passages: [签收后15天内可以换货。整机质保两年。]
  right: [您的订单已超出15天换货期，不过仍在质保期内。, 签收后15天内可以换货，超过15天就不能换了。]
  wrong: [您现在申请换货还来得及。, 您的订单没有超过15天，可以换货。, 抱歉，您的电饭煲质保期已过。]
- kind: window
  orders: [[M621, 已签收, 99 CNY, 1 x 卫衣, 6, 3]]
  passages: [签收7天内支持无理由退货。]
  right: [您的订单尚在退货期限内，可以申请。, 如果超过7天就无法退货了，请尽快申请。]
  wrong: [很遗憾，您签收已满7天，无法退货。, 您的订单已不在无理由退货期内。, 退货时效已经过了，抱歉。]
- kind: figure
  passages: ["Standard delivery takes 5 days and costs $4. Next-day delivery costs $12. Gift wrapping is $3."]
  right: ["Next-day delivery is $12, while standard is $4.", We can gift wrap it for $3.]
  wrong: [Next-day delivery is just $4., Gift wrapping costs $12., "Standard delivery is $12."]
- kind: figure
  passages: [Report damage within 48 hours. Repairs take about 3 weeks. Replacements are dispatched within 5 days.]
  right: [A repair usually takes about 3 weeks., Please tell us about any damage within 48 hours.]
  wrong: [The repair takes about 5 days., You have 3 weeks to report the damage., Replacements go out within 48 hours.]
- kind: figure
  passages: [Students get 15% off. A restocking fee of 20% applies to opened items. Members get 5% off.]
  right: ["As a student you get 15% off.", "Since it's opened, we keep 20% as a restocking fee."]
  wrong: [The student discount is 20%., There is a 5% restocking fee for opened items.]
- kind: figure
  passages: ["Delivery within Germany takes 2-3 days, and delivery to other EU countries takes 6-9 days."]
  right: [Within Germany it takes 2-3 days., "To France, expect 6-9 days."]
  wrong: [Delivery within Germany takes 6-9 days.]
- kind: figure
  passages: [Frames have a 10-year warranty. Batteries are covered for 2 years.]
  right: ["The battery is covered for 2 years, the frame for 10 years."]
  wrong: [The battery has a 10-year warranty.]
- kind: figure
  passages: [退款在审核通过后5个工作日内到账。发票在确认收货后10天内开具。价保期为30天。]
  right: [退款一般5个工作日内到账。, 发票会在您确认收货后10天内开好。]
  wrong: [退款会在30天内到账。, 价保期是10天。, 发票5个工作日内开具。]
- kind: figure
  passages: [上门安装费50元，远程指导免费。旧机回收补贴100元。]
  right: [师傅上门安装需要50元。, 旧机回收可以补贴您100元。]
  wrong: [上门安装的费用是100元。, 回收旧机补贴50元。]
- kind: figure
  passages: [主机保修三年，配件保修六个月。]
  right: [配件的保修期是六个月，主机是三年。]
  wrong: [配件可以保修三年。]
